#include "io/text_lines.h"

#include <boost/algorithm/string.hpp>
#include <charconv>
#include <cmath>
#include <fstream>
#include <iterator>
#include <sstream>

#include "core/require.h"

namespace voxcl {

std::vector<TextLine> ReadLines(const std::filesystem::path& path) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  std::ifstream file(path);
  if (!file) throw InvalidArgument(std::generic_category().message(errno));
  std::vector<TextLine> lines;
  std::size_t number = 0;
  for (std::string text; std::getline(file, text);) {
    if (++number == 1 && boost::starts_with(text, kByteOrderMark))
      text.erase(0, kByteOrderMark.size());
    boost::trim(text);
    Require(text.find('\0') == std::string::npos, "it is not UTF-8 text");
    Require(text.find('\r') == std::string::npos,
            "its lines end in CR alone; save it with LF or CRLF");
    if (!text.empty() && text[0] != '#') lines.push_back({number, text});
  }
  Require(!file.bad(), "it is not a file that can be read");
  return lines;
}

std::vector<double> ParseNumbers(const std::vector<std::string>& words, std::size_t line) {
  std::vector<double> numbers;
  for (const std::string& word : words) {
    double value = 0;
    const char* end = word.data() + word.size();
    const auto parsed =
        std::from_chars(word.data() + (boost::starts_with(word, "+") ? 1 : 0), end, value);
    Require(parsed.ec == std::errc() && parsed.ptr == end && std::isfinite(value),
            "line {} has \"{:.40}\" where it needs a number, such as -12.5", line, word);
    numbers.push_back(value);
  }
  return numbers;
}

std::vector<std::string> Words(const std::string& text) {
  std::istringstream stream(text);
  return {std::istream_iterator<std::string>(stream), {}};
}

}  // namespace voxcl
