#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace voxcl {

// Text files of numbers. Every failure is an InvalidArgument.

struct TextLine {
  std::size_t number;
  std::string text;
};

/// The lines that are not empty, trimmed but for leading tabs, which may stand for empty cells.
std::vector<TextLine> ReadLines(const std::filesystem::path& path);

/// The whole word as a number, which need not be finite.
std::optional<double> ParseNumber(std::string_view word);

[[noreturn]] void ThrowNotANumber(const std::string& word, std::size_t line);

/// Each word as a finite number. `line` is for the error.
std::vector<double> ParseNumbers(const std::vector<std::string>& words, std::size_t line);

/// The parts between runs of white space.
std::vector<std::string> Words(const std::string& text);

}  // namespace voxcl
