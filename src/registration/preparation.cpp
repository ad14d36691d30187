#include "registration/preparation.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <tuple>

#include "core/require.h"
#include "registration/intensity.h"

namespace voxcl {
namespace {

constexpr double kOutlierShare = 0.005;

// Padding is the lowest or highest value, holds a corner, and lies apart from the other values. So
// does the air around a phantom, whose outline matters. But that takes more room than the corners
// outside a scan circle do, or else it is the only strong edge.
constexpr double kLargestPaddedShare = 0.35;
constexpr double kRimShare = 0.02;  // Of the other values, which may blend with the padding.
constexpr double kLeastGap = 0.25;  // Of their range.
constexpr double kLargestGap = 3;

// CT has its own air, so there any such value is padding.
constexpr double kLowestAir = -1125;
constexpr double kHighestAir = -900;

/// If `extreme` is padding, returns a value halfway to the others, so that their noise stays.
std::optional<float> PaddingLimit(float extreme, const ValueSample& sample) {
  if (!std::ranges::contains(sample.corners, extreme)) return {};
  std::vector<float> rest;
  std::ranges::remove_copy(sample.spread, std::back_inserter(rest), extreme);
  if (rest.empty()) return {};
  const double low = Quantile(rest, kRimShare);
  const double high = Quantile(rest, 1 - kRimShare);
  const double nearest = std::clamp<double>(extreme, low, high);
  const double gap = std::abs(extreme - nearest);
  if (low == high || gap <= kLeastGap * (high - low)) return {};
  const double share =
      1 - static_cast<double>(rest.size()) / static_cast<double>(sample.spread.size());
  const bool is_ct = low >= kLowestAir && low <= kHighestAir;
  if (!is_ct && (share > kLargestPaddedShare || gap > kLargestGap * (high - low))) return {};
  return (extreme + nearest) / 2;
}

void FindScale(const ImageSummary& all, std::vector<float> values, LevelSource& source) {
  const auto is_padding = [&](float value) {
    return value < source.lowest || value > source.highest;
  };
  std::erase_if(values, is_padding);
  double low = values.empty() ? 0 : Quantile(values, kOutlierShare);
  double high = values.empty() ? 0 : Quantile(values, 1 - kOutlierShare);
  // A few bright spots on an even ground are the image, not outliers.
  if (low == high) std::tie(low, high) = std::pair<double, double>(all.min, all.max);
  source.centre = (low + high) / 2;
  source.span = high - low;
}

}  // namespace

LevelSource Prepare(const DeviceImage& image, const std::optional<DeviceImage>& mask,
                    const char* role, const char* mask_role) {
  // Padding is told by the whole image, since a mask may hide its corners.
  LevelSource source{Masked(image, {}, role)};
  ImageSummary all = Summarise(source.image);
  ValueSample sample = SampleValues(source.image);
  source.lowest = PaddingLimit(static_cast<float>(all.min), sample).value_or(source.lowest);
  source.highest = PaddingLimit(static_cast<float>(all.max), sample).value_or(source.highest);
  if (mask) {
    source.image = Masked(source.image, mask, mask_role);
    all = Summarise(source.image);
    RequireCoverage(all, mask_role);
    sample = SampleValues(source.image);
  }
  Require(all.count > 0, "{} has no finite values", role);
  Require(all.max > all.min, "{} is {} everywhere{}, so there is nothing to register by", role,
          static_cast<double>(all.min), mask ? " in its mask" : "");
  FindScale(all, sample.spread, source);
  return source;
}

}  // namespace voxcl
