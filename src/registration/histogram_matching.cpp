#include <voxcl/histogram_matching.h>

#include <algorithm>
#include <numeric>

#include "core/operands.h"
#include "core/require.h"
#include "filter/convolve.h"
#include "registration/intensity.h"

namespace voxcl {
namespace {

constexpr std::size_t kMostBins = 65536;
constexpr std::size_t kMostPoints = 1024;

/// The intensities that the map pairs up: the lowest, the threshold, the quantiles and the highest.
std::vector<double> Knots(const DeviceImage& image, const std::optional<DeviceImage>& mask,
                          const HistogramMatching& options, const std::string& role) {
  const DeviceImage values = Masked(image, mask, "the mask of " + role);
  const ImageSummary summary = Summarise(values);
  const double lowest = summary.min;
  const double highest = summary.max;
  Require(lowest < highest, "{} is constant or masked out, so it has no histogram to match", role);
  const double threshold = options.threshold_at_mean ? static_cast<float>(summary.mean) : lowest;
  const Histogram histogram = MakeHistogram(values, {options.bins, {{threshold, highest}}});
  std::vector<double> below(options.bins + 1);
  std::partial_sum(histogram.counts.begin(), histogram.counts.end(), below.begin() + 1);

  // As in ITK, the first bin starts at the lowest value, though it counts from the threshold.
  const double width = (highest - threshold) / static_cast<double>(options.bins);
  const auto edge = [&](std::ptrdiff_t bin) {
    return bin == 0 ? lowest : threshold + static_cast<double>(bin) * width;
  };
  std::vector<double> knots{lowest, threshold};
  for (std::size_t point = 1; point <= options.points; ++point) {
    const double rank =
        below.back() * static_cast<double>(point) / static_cast<double>(options.points + 1);
    // Of several bins that meet at the rank, ITK takes the one nearer to the end it counts from.
    const auto end = 2 * rank < below.back() ? std::ranges::lower_bound(below, rank)
                                             : std::ranges::upper_bound(below, rank);
    const std::ptrdiff_t bin = end - below.begin() - 1;
    const double share = (rank - end[-1]) / (*end - end[-1]);
    knots.push_back(std::max(threshold, edge(bin) + share * (edge(bin + 1) - edge(bin))));
  }
  knots.push_back(highest);
  return knots;
}

}  // namespace

DeviceImage MatchHistogram(const DeviceImage& source, const DeviceImage& reference,
                           const HistogramMatching& options,
                           const std::optional<DeviceImage>& source_mask,
                           const std::optional<DeviceImage>& reference_mask) {
  constexpr const char* kSource = "the image to match";
  constexpr const char* kReference = "the reference image";
  RequireInput(source.GetDevice(), source, kSource);
  RequireInput(source.GetDevice(), reference, kReference);
  Require(options.bins >= 1 && options.bins <= kMostBins && options.points <= kMostPoints,
          "histogram matching takes 1 to {} bins and up to {} points, not {} and {}", kMostBins,
          kMostPoints, options.bins, options.points);
  DeviceImage matched = FloatCopy(source);
  const std::vector<double> from = Knots(matched, source_mask, options, kSource);
  const std::vector<double> to = Knots(reference, reference_mask, options, kReference);
  std::vector<Piece> pieces;
  for (std::size_t knot = 0; knot + 1 < from.size(); ++knot) {
    const double run = from[knot + 1] - from[knot];
    if (run > 0) pieces.push_back({from[knot], to[knot], (to[knot + 1] - to[knot]) / run});
  }
  MapInPlace(matched, pieces);
  return matched;
}

}  // namespace voxcl
