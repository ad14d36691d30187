#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <iterator>

namespace voxcl {

constexpr double kPi = 3.14159265358979323846;
constexpr double kRadiansPerDegree = kPi / 180;
constexpr std::size_t kMebibyte = std::size_t{1} << 20U;

constexpr std::size_t DivideUp(std::size_t value, std::size_t divisor) {
  return (value + divisor - 1) / divisor;
}

constexpr std::size_t RoundUp(std::size_t value, std::size_t multiple) {
  return DivideUp(value, multiple) * multiple;
}

/// The value with `fraction` of the others below it. This reorders `values`, which has some.
template <class Range>
auto Quantile(Range& values, double fraction) {
  const auto last = static_cast<double>(values.size() - 1);
  const auto at = values.begin() + static_cast<std::ptrdiff_t>(std::round(fraction * last));
  std::nth_element(values.begin(), at, values.end());
  return *at;
}

template <class Range>
bool AllFinite(const Range& values) {
  return std::all_of(std::begin(values), std::end(values),
                     [](double value) { return std::isfinite(value); });
}

}  // namespace voxcl
