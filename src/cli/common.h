#pragma once

#include <voxcl/progress.h>

#include <algorithm>
#include <array>
#include <string>
#include <vector>

namespace voxcl::cli {

/// Draws a bar on standard error, once the work has lasted long enough to need one.
Progress ProgressBar(std::string title);

/// Turns off standard output, notes and progress bars.
void Silence();

/// Tells the user something on standard error.
void Note(const std::string& message);

/// The shortest text that reads back as the same number, or null: JSON has no NaN or infinity.
std::string JsonNumber(double value);

/// One of RTK's rules for a list that is too short: the missing values keep their default.
template <std::size_t kCount, class Value>
std::array<Value, kCount> Overlaid(const std::vector<Value>& given,
                                   std::array<Value, kCount> values) {
  std::copy_n(given.begin(), std::min(kCount, given.size()), values.begin());
  return values;
}

/// The other: the missing values repeat the first.
template <std::size_t kCount, class Value>
std::array<Value, kCount> Filled(const std::vector<Value>& given) {
  std::array<Value, kCount> values{};
  values.fill(given.at(0));
  return Overlaid(given, values);
}

}  // namespace voxcl::cli
