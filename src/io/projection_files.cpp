#include <voxcl/itk/image_file.h>
#include <voxcl/itk/projection_files.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <regex>

#include "core/require.h"

namespace voxcl::itk {
namespace fs = std::filesystem;
namespace {

// Single views are read in groups, because the ramp filter works best on several at once.
constexpr std::size_t kViewsPerGroup = 32;

/// The name with every run of digits padded to one width, so that text order is natural order.
std::string NaturalKey(const fs::path& file) {
  static const std::regex token(R"(\d+|\D+)");
  const std::string name = file.filename().string();
  constexpr std::size_t kLongestName = 255;
  std::string key;
  for (std::sregex_iterator match(name.begin(), name.end(), token), end; match != end; ++match) {
    const std::string part = match->str();
    const bool digits = part[0] >= '0' && part[0] <= '9';
    key += digits ? fmt::format("{:0>{}}", part, kLongestName) : part;
  }
  return key;
}

std::vector<fs::path> InNaturalOrder(const std::vector<fs::path>& files) {
  std::vector<std::pair<std::string, fs::path>> keyed;
  keyed.reserve(files.size());
  for (const fs::path& file : files) keyed.emplace_back(NaturalKey(file), file);
  std::sort(keyed.begin(), keyed.end());
  std::vector<fs::path> sorted;
  sorted.reserve(files.size());
  for (const auto& [key, file] : keyed) sorted.push_back(file);
  return sorted;
}

std::vector<fs::path> MatchingFiles(const fs::path& folder, const std::string& pattern) {
  try {
    const std::regex expression(pattern);
    std::vector<fs::path> matches;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
      if (!entry.is_directory() &&
          std::regex_search(entry.path().filename().string(), expression)) {
        matches.push_back(entry.path());
      }
    }
    std::sort(matches.begin(), matches.end());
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

ImageFormat DetectorOf(const fs::path& file, const DetectorOverrides& overrides) {
  ImageFormat format = ReadImageFormat(file);
  Require<FileError>(format.components == 1, "{} has {} channels, but a projection must be grey",
                     file.string(), format.components);
  format.grid.dimension = 3;
  for (std::size_t axis = 0; axis < 2; ++axis) {
    if (overrides.spacing) format.grid.spacing[axis] = (*overrides.spacing)[axis];
    if (overrides.origin) format.grid.origin[axis] = (*overrides.origin)[axis];
  }
  format.Validate();
  return format;
}

/// Everything that views must share, to the precision that file headers keep.
std::string Describe(const ImageFormat& format) {
  const Grid& grid = format.grid;
  // Adding 0 turns -0 into 0.
  const auto entry = [&](std::size_t at) {
    return std::round(grid.direction[at] * 1e5) / 1e5 + 0.0;
  };
  return fmt::format(
      "{} x {} {} pixels, spacing {:g},{:g}, origin {:g},{:g} and direction {},{},{},{}",
      grid.size[0], grid.size[1], Name(format.type), grid.spacing[0], grid.spacing[1],
      grid.origin[0] + 0.0, grid.origin[1] + 0.0, entry(0), entry(1), entry(3), entry(4));
}

}  // namespace

FileList FindImages(const fs::path& folder, const std::string& pattern, FileOrder order) {
  FileList list;
  for (const fs::path& file : MatchingFiles(folder, pattern)) {
    (IsImageFile(file) ? list.images : list.skipped).push_back(file);
  }
  Require<FileError>(!list.images.empty(), "no image in {} has a name that matches \"{}\"",
                     folder.string(), pattern);
  if (order == FileOrder::kNatural) {
    const std::vector<fs::path> natural = InNaturalOrder(list.images);
    list.differs_from_text_order = natural != list.images;
    list.images = natural;
  }
  return list;
}

ProjectionFiles::ProjectionFiles(std::vector<fs::path> files, const DetectorOverrides& overrides)
    : files_(std::move(files)) {
  Require(!files_.empty(), "there are no projection files");
  format_ = DetectorOf(files_.front(), overrides);
  for (const fs::path& file : files_) {
    const ImageFormat format = DetectorOf(file, overrides);
    Require<FileError>(Describe(format) == Describe(format_), "{} has {}, but {} has {}",
                       file.string(), Describe(format), files_.front().string(), Describe(format_));
    first_views_.push_back(first_views_.back() + format.grid.size[2]);
  }
  format_.grid.size[2] = first_views_.back();
}

void ProjectionFiles::Feed(FdkStream& stream) const {
  for (std::size_t first = 0, end = 1; first < files_.size(); first = end++) {
    while (end < files_.size() && first_views_[end + 1] - first_views_[first] <= kViewsPerGroup)
      ++end;
    stream.Add(ReadStack(first, end));
  }
}

Image ProjectionFiles::ReadStack(std::size_t first_file, std::size_t end_file) const {
  if (end_file == first_file + 1) return ReadImage(files_[first_file]);
  ImageFormat format = format_;
  format.grid.size[2] = first_views_[end_file] - first_views_[first_file];
  Image stack(format);
  auto* target = stack.Data<std::byte>();
  for (std::size_t file = first_file; file < end_file; ++file) {
    const Image views = ReadImage(files_[file]);
    const std::size_t bytes = (first_views_[file + 1] - first_views_[file]) * format.SlicePitch();
    Require<FileError>(views.Format().Bytes() == bytes, "{} changed while the scan was being read",
                       files_[file].string());
    std::memcpy(target, views.Data(), bytes);
    target += bytes;
  }
  return stack;
}

}  // namespace voxcl::itk
