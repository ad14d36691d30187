#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numbers>
#include <ranges>

namespace voxcl {

constexpr double kPi = std::numbers::pi;
constexpr double kRadiansPerDegree = kPi / 180;
constexpr std::size_t kMebibyte = std::size_t{1} << 20U;

constexpr std::size_t DivideUp(std::size_t value, std::size_t divisor) {
  return (value + divisor - 1) / divisor;
}

constexpr std::size_t RoundUp(std::size_t value, std::size_t multiple) {
  return DivideUp(value, multiple) * multiple;
}

/// The value with `fraction` of the others below it. This reorders `values`, which has some.
auto Quantile(std::ranges::random_access_range auto& values, double fraction) {
  const auto last = static_cast<double>(values.size() - 1);
  const auto at = values.begin() + static_cast<std::ptrdiff_t>(std::round(fraction * last));
  std::ranges::nth_element(values, at);
  return *at;
}

bool AllFinite(const std::ranges::input_range auto& values) {
  return std::ranges::all_of(values, [](double value) { return std::isfinite(value); });
}

}  // namespace voxcl
