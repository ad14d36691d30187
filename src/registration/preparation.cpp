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
// does the air around a phantom, whose outline matters, but that takes more room than the corners
// outside a scan circle do.
constexpr double kLargestPaddedShare = 0.35;
constexpr double kLowestHounsfield = -1024;  // Whatever lies below is padding, however much.
constexpr double kRimShare = 0.02;  // Of the other values, which may blend with the padding.
constexpr double kLeastGap = 0.25;  // Of their range.

/// If `extreme` is padding, takes it out of the sample, and returns where the true values end.
std::optional<float> TakePadding(float extreme, ValueSample& sample) {
  if (std::count(sample.corners.begin(), sample.corners.end(), extreme) == 0) return {};
  std::vector<float> rest;
  std::remove_copy(sample.spread.begin(), sample.spread.end(), std::back_inserter(rest), extreme);
  if (rest.empty()) return {};
  const double low = Quantile(rest, kRimShare);
  const double high = Quantile(rest, 1 - kRimShare);
  const double gap = kLeastGap * (high - low);
  const double share =
      1 - static_cast<double>(rest.size()) / static_cast<double>(sample.spread.size());
  const bool apart = gap > 0 && (extreme < low - gap || extreme > high + gap);
  const bool below_air = extreme < kLowestHounsfield && low >= 1.1 * kLowestHounsfield;
  if (!apart || (share > kLargestPaddedShare && !below_air)) return {};
  sample.spread = rest;
  // Halfway, so that noise and true extremes stay.
  return (extreme + std::clamp<double>(extreme, low, high)) / 2;
}

}  // namespace

LevelSource Prepare(const DeviceImage& image, const std::optional<DeviceImage>& mask,
                    const char* role, const char* mask_role) {
  LevelSource source{Masked(image, mask, mask_role)};
  const Summary all = Summarise(source.image);
  if (mask) RequireCoverage(all, mask_role);
  Require(all.count > 0, "{} has no finite values", role);
  Require(all.highest > all.lowest, "{} is {} everywhere{}, so there is nothing to register by",
          role, all.lowest, mask ? " in its mask" : "");

  ValueSample sample = SampleValues(source.image);
  source.lowest = TakePadding(static_cast<float>(all.lowest), sample).value_or(source.lowest);
  source.highest = TakePadding(static_cast<float>(all.highest), sample).value_or(source.highest);
  double low = sample.spread.empty() ? 0 : Quantile(sample.spread, kOutlierShare);
  double high = sample.spread.empty() ? 0 : Quantile(sample.spread, 1 - kOutlierShare);
  // A few bright spots on an even ground are the image, not outliers.
  if (low == high) std::tie(low, high) = std::pair(all.lowest, all.highest);
  source.centre = (low + high) / 2;
  source.span = high - low;
  return source;
}

}  // namespace voxcl
