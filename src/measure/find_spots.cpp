#include <voxcl/centroid.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "core/arithmetic.h"
#include "core/operands.h"
#include "core/require.h"
#include "measure/frames.h"
#include "measure/peaks.h"

namespace voxcl {
namespace {

using Points = std::vector<PixelPoint>;

Image WithoutDark(const ImageView& reference, const CentroidOptions& options) {
  Image frame = ToFloat(MeanFrame(reference));
  auto* pixels = frame.Data<float>();
  if (options.dark) {
    std::transform(pixels, pixels + frame.GetGrid().VoxelCount(),
                   ToFloat(MeanFrame(*options.dark)).Data<float>(), pixels, std::minus<>());
  }
  return frame;
}

/// `peaks` go from high to low. One in the box of a higher one is no spot of its own.
std::vector<Peak> OnePerBox(const std::vector<Peak>& peaks, double half_width) {
  std::multimap<double, double> columns_by_row;
  std::vector<Peak> kept;
  for (const Peak& peak : peaks) {
    const auto is_near = [&](const auto& other) {
      return std::abs(other.second - peak.at[0]) < half_width;
    };
    if (std::any_of(columns_by_row.upper_bound(peak.at[1] - half_width),
                    columns_by_row.lower_bound(peak.at[1] + half_width), is_near))
      continue;
    columns_by_row.emplace(peak.at[1], peak.at[0]);
    kept.push_back(peak);
  }
  return kept;
}

/// The median height, weighted by height so that many faint peaks do not move it far.
double TypicalHeight(const std::vector<Peak>& peaks) {
  double rest = std::accumulate(peaks.begin(), peaks.end(), 0.0,
                                [](double sum, const Peak& peak) { return sum + peak.height / 2; });
  return std::ranges::find_if(peaks, [&](const Peak& peak) { return (rest -= peak.height) <= 0; })
      ->height;
}

/// Moves each position until its box is centred on its centroid. One that would stray stays.
void Settle(const Device& device, const DeviceImage& frame, const CentroidOptions& options,
            FoundSpots& found) {
  constexpr int kMostSteps = 500;
  constexpr double kStill = 1e-5;
  const double farthest = std::max(1.0, options.radius / 2);
  const Points peaks = found.positions;
  std::vector<bool> strayed(peaks.size());
  for (int step = 0, moving = 1; step < kMostSteps && moving > 0; ++step) {
    const std::vector<Spot> spots = Centroider(device, found.positions, options).Run(frame);
    moving = 0;
    for (std::size_t at = 0; at < spots.size(); ++at) {
      const auto [x, y] = spots[at].position;
      strayed[at] = strayed[at] || !(std::hypot(x - peaks[at][0], y - peaks[at][1]) <= farthest);
      found.positions[at] = strayed[at] ? peaks[at] : spots[at].position;
      if (!strayed[at] && std::hypot(spots[at].shift[0], spots[at].shift[1]) > kStill) ++moving;
    }
  }
  found.unsettled = std::ranges::count(strayed, true);
}

/// The usual slope from a point to its nearest neighbour on the right.
double RowSlope(const Points& points) {
  constexpr std::size_t kSamples = 200;
  constexpr double kSteepest = 0.4;
  std::vector<double> slopes{0};
  for (std::size_t at = 0; at < points.size(); at += DivideUp(points.size(), kSamples)) {
    std::optional<PixelPoint> nearest;
    for (const auto& [x, y] : points) {
      const PixelPoint step{x - points[at][0], y - points[at][1]};
      if (std::abs(step[1]) < kSteepest * step[0] && (!nearest || step < *nearest)) nearest = step;
    }
    if (nearest) slopes.push_back((*nearest)[1] / (*nearest)[0]);
  }
  return Quantile(slopes, 0.5);
}

/// A row ends where the next point is more than `gap` further down.
void SortInRows(Points& points, double gap) {
  const auto down = [slope = RowSlope(points)](const PixelPoint& from, const PixelPoint& to) {
    return (to[1] - slope * to[0]) - (from[1] - slope * from[0]);
  };
  std::ranges::sort(points,
                    [&](const PixelPoint& a, const PixelPoint& b) { return down(a, b) > 0; });
  for (auto row = points.begin(); row != points.end();) {
    auto end = std::adjacent_find(row, points.end(), [&](const PixelPoint& a, const PixelPoint& b) {
      return down(a, b) > gap;
    });
    if (end != points.end()) ++end;
    std::sort(row, end);
    row = end;
  }
}

}  // namespace

FoundSpots FindSpots(const Device& device, const ImageView& reference,
                     const CentroidOptions& options, double least_height) {
  RequireHostImage(reference.format, reference.data, "the reference frame");
  RequireUsable(device, options);
  RequireFrames(reference.format, options);
  Require(least_height >= 0 && least_height <= 1,
          "the least height of a spot is a share from 0 to 1, not {}", least_height);
  const Image frame = WithoutDark(reference, options);
  const double half_width = options.radius + 0.5;
  const std::vector<Peak> peaks = OnePerBox(FindPeaks(device, frame, 2 * half_width), half_width);
  Require(!peaks.empty(), "the reference frame has no spots that stand out from its noise");

  FoundSpots found;
  const double typical = TypicalHeight(peaks);
  for (const Peak& peak : peaks) {
    if (peak.height >= least_height * typical) {
      found.positions.push_back(peak.at);
    } else if (peak.height >= least_height * typical / 2) {
      ++found.nearly;
    }
  }
  CentroidOptions without_dark = options;
  without_dark.dark = nullptr;
  Settle(device, DeviceImage(device, frame), without_dark, found);
  SortInRows(found.positions, half_width / 2);
  return found;
}

}  // namespace voxcl
