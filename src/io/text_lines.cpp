#include "io/text_lines.h"

#include <algorithm>
#include <boost/algorithm/string/trim.hpp>
#include <charconv>
#include <cmath>
#include <fstream>
#include <sstream>

#include "core/require.h"
#include "io/require_good.h"

namespace voxcl {
namespace {

bool IsSpace(char letter) { return letter == ' ' || (letter >= '\t' && letter <= '\r'); }

}  // namespace

std::vector<TextLine> ReadLines(const std::filesystem::path& path) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  const std::ifstream file(path, std::ios::binary);
  RequireGood(file);
  std::ostringstream contents;
  contents << file.rdbuf();
  std::string_view rest = contents.view();
  Require(!rest.contains('\0'), "it is not UTF-8 text");
  if (rest.starts_with(kByteOrderMark)) rest.remove_prefix(kByteOrderMark.size());

  std::vector<TextLine> lines;
  for (std::size_t number = 1; !rest.empty(); ++number) {
    const auto ends_line = [](char letter) { return letter == '\n' || letter == '\r'; };
    std::string text(rest.begin(), std::ranges::find_if(rest, ends_line));
    rest.remove_prefix(text.size());
    if (!rest.empty()) rest.remove_prefix(rest.starts_with("\r\n") ? 2 : 1);
    boost::trim_right_if(text, IsSpace);
    text.erase(0, text.find_first_not_of(' '));
    if (!text.empty()) lines.push_back({number, std::move(text)});
  }
  return lines;
}

std::optional<double> ParseNumber(std::string_view word) {
  if (word.size() > 1 && word[0] == '+' && word[1] != '-') word.remove_prefix(1);
  double value = 0;
  const char* end = std::to_address(word.end());
  const auto parsed = std::from_chars(std::to_address(word.begin()), end, value);
  return parsed.ec == std::errc() && parsed.ptr == end ? std::optional(value) : std::nullopt;
}

void ThrowNotANumber(const std::string& word, std::size_t line) {
  throw InvalidArgument(
      fmt::format("line {} has \"{:.40}\" where it needs a number, such as -12.5", line, word));
}

std::vector<double> ParseNumbers(const std::vector<std::string>& words, std::size_t line) {
  std::vector<double> numbers;
  for (const std::string& word : words) {
    const std::optional<double> number = ParseNumber(word);
    if (!number || !std::isfinite(*number)) ThrowNotANumber(word, line);
    numbers.push_back(*number);
  }
  return numbers;
}

std::vector<std::string> Words(const std::string& text) {
  std::vector<std::string> words;
  for (auto end = text.begin(); end != text.end();) {
    const auto start = std::find_if_not(end, text.end(), IsSpace);
    end = std::find_if(start, text.end(), IsSpace);
    if (start != end) words.emplace_back(start, end);
  }
  return words;
}

}  // namespace voxcl
