#include "io/text_lines.h"

#include <boost/algorithm/string.hpp>
#include <charconv>
#include <cmath>
#include <fstream>
#include <iterator>
#include <sstream>

#include "core/require.h"
#include "io/require_good.h"

namespace voxcl {

std::vector<TextLine> ReadLines(const std::filesystem::path& path) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  const std::ifstream file(path, std::ios::binary);
  RequireGood(file);
  std::ostringstream contents;
  contents << file.rdbuf();
  std::string whole = boost::replace_all_copy(contents.str(), "\r\n", "\n");
  Require(!whole.contains('\0'), "it is not UTF-8 text");
  if (whole.starts_with(kByteOrderMark)) whole.erase(0, kByteOrderMark.size());

  std::vector<std::string> texts;
  boost::split(texts, whole, boost::is_any_of("\r\n"));
  std::vector<TextLine> lines;
  for (std::size_t at = 0; at < texts.size(); ++at) {
    boost::trim_right(texts[at]);
    boost::trim_left_if(texts[at], boost::is_any_of(" "));
    if (!texts[at].empty()) lines.push_back({at + 1, texts[at]});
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
  std::istringstream stream(text);
  return {std::istream_iterator<std::string>(stream), {}};
}

}  // namespace voxcl
