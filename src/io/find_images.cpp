#include <voxcl/itk/image_file.h>
#include <voxcl/itk/projection_files.h>

#include <algorithm>
#include <locale>
#include <regex>
#include <sstream>
#include <tuple>

#include "core/require.h"

namespace voxcl {
namespace fs = std::filesystem;
namespace {

struct Match {
  fs::path file;
  std::string key;
};

/// The text with every run of digits padded to one width, so that text order is natural order.
std::string NaturalKey(const std::string& text) {
  static const std::regex token(R"(\d+|\D+)");
  constexpr std::size_t kLongestName = 255;
  std::string key;
  for (std::sregex_iterator match(text.begin(), text.end(), token), end; match != end; ++match) {
    const std::string part = match->str();
    const bool digits = part[0] >= '0' && part[0] <= '9';
    key += digits ? fmt::format("{:0>{}}", part, kLongestName) : part;
  }
  return key;
}

double LeadingNumber(const std::string& text) {
  std::istringstream stream(text);
  stream.imbue(std::locale::classic());
  double number = 0;
  stream >> number;
  return number;
}

std::vector<fs::path> Sorted(const std::vector<Match>& matches, FileOrder order) {
  std::vector<std::tuple<double, std::string, fs::path>> keyed;
  keyed.reserve(matches.size());
  for (const auto& [file, key] : matches) {
    keyed.emplace_back(order == FileOrder::kNumeric ? LeadingNumber(key) : 0,
                       order == FileOrder::kText ? key : NaturalKey(key + file.filename().string()),
                       file);
  }
  std::ranges::sort(keyed);
  std::vector<fs::path> files;
  files.reserve(keyed.size());
  for (const auto& entry : keyed) files.push_back(std::get<fs::path>(entry));
  return files;
}

std::vector<Match> MatchingFiles(const fs::path& folder, const std::string& pattern,
                                 std::optional<std::size_t> submatch) {
  try {
    const std::regex expression(pattern);
    Require(submatch.value_or(0) <= expression.mark_count(), "\"{}\" has no group {} to sort by",
            pattern, submatch.value_or(0));
    std::vector<Match> matches;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
      const std::string name = entry.path().filename().string();
      std::smatch match;
      if (entry.is_directory() || !std::regex_search(name, match, expression)) continue;
      // The slash ends the key, so that it cannot run on into the name that breaks ties.
      matches.push_back({entry.path(), (submatch ? match.str(*submatch) : name) + "/"});
    }
    return matches;
  } catch (const std::regex_error&) {
    throw InvalidArgument(fmt::format(
        R"("{}" is not a regular expression; for all PNG files, for example, write '.*\.png')",
        pattern));
  } catch (const fs::filesystem_error& error) {
    throw FileError(
        fmt::format("cannot list the folder {}: {}", folder.string(), error.code().message()));
  }
}

}  // namespace

FileList FindImages(const fs::path& folder, const std::string& pattern, FileOrder order,
                    std::optional<std::size_t> submatch) {
  std::vector<Match> images;
  std::vector<Match> others;
  for (const Match& match : MatchingFiles(folder, pattern, submatch)) {
    (IsImageFile(match.file) ? images : others).push_back(match);
  }
  Require<FileError>(!images.empty(), "no image in {} has a name that matches \"{}\"",
                     folder.string(), pattern);
  FileList list{Sorted(images, order), Sorted(others, order)};
  list.differs_from_text_order = list.images != Sorted(images, FileOrder::kText);
  return list;
}

}  // namespace voxcl
