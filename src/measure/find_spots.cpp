#include <voxcl/centroid.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/arithmetic.h"
#include "core/operands.h"
#include "core/require.h"
#include "filter/convolve.h"
#include "measure/frames.h"

namespace voxcl {
namespace {

struct Peak {
  PixelPoint at;
  double height;
};

/// How far each pixel of a lightly smoothed frame is above the frame's median.
class Relief {
 public:
  Relief(const Device& device, const Image& frame, const CentroidOptions& options)
      : width_(frame.GetGrid().size[0]), height_(frame.GetGrid().size[1]) {
    Image level = ToFloat(frame);
    float* pixels = level.Data<float>();
    const std::size_t count = width_ * height_;
    if (options.dark) {
      std::transform(pixels, pixels + count, ToFloat(MeanFrame(*options.dark)).Data<float>(),
                     pixels, std::minus<>());
    }
    std::vector<float> finite{};
    std::copy_if(pixels, pixels + count, std::back_inserter(finite),
                 [](float value) { return std::isfinite(value); });
    const float ground = finite.empty() ? 0 : Quantile(finite, 0.5);
    std::transform(pixels, pixels + count, pixels,
                   [&](float value) { return std::isfinite(value) ? value - ground : 0; });
    Smooth(device, level);
  }

  /// The peaks that stand clear of the noise, and that no ridge joins to a higher one.
  [[nodiscard]] std::vector<Peak> Peaks() const {
    std::vector<std::size_t> tops;
    const float floor = NoiseFloor();
    for (std::size_t pixel = 0; pixel < heights_.size(); ++pixel) {
      if (heights_[pixel] > floor) tops.push_back(pixel);
    }
    std::stable_sort(tops.begin(), tops.end(),
                     [&](std::size_t a, std::size_t b) { return heights_[a] > heights_[b]; });
    std::vector<std::size_t> owners(heights_.size(), kNobody);
    std::vector<Peak> peaks;
    for (const std::size_t top : tops) {
      if (owners[top] != kNobody) continue;
      if (const auto peak = Flood(top, owners)) peaks.push_back(*peak);
    }
    return peaks;
  }

 private:
  static constexpr std::size_t kNobody = ~std::size_t{0};

  void Smooth(const Device& device, const Image& level) {
    const Taps binomial{0.5, 0.25};
    const DeviceImage image(device, level);
    const DeviceImage between(device, level.Format());
    Convolve(device.GetRuntime(), image, between, 0, binomial, Boundary::kRepeat);
    Convolve(device.GetRuntime(), between, image, 1, binomial, Boundary::kRepeat);
    heights_.resize(width_ * height_);
    image.Download({level.Format(), heights_.data()});
  }

  // Spots lie above the ground, so the noise is told from the lower values.
  [[nodiscard]] float NoiseFloor() const {
    // Of normal noise these shares lie 1 and 2 sigmas below the mean.
    constexpr double kOneBelow = 0.159;
    constexpr double kTwoBelow = 0.023;
    constexpr float kSigmas = 7;
    std::vector<float> values = heights_;
    const float one_below = Quantile(values, kOneBelow);
    const float sigma = one_below - Quantile(values, kTwoBelow);
    return std::max(one_below + kSigmas * sigma, 0.0F);
  }

  /// Claims the pixels around `top` down to half its height. If that reaches another's, it is no
  /// peak of its own.
  std::optional<Peak> Flood(std::size_t top, std::vector<std::size_t>& owners) const {
    const float level = heights_[top] / 2;
    std::vector<std::size_t> pixels{top};
    owners[top] = top;
    bool is_apart = true;
    PixelPoint moment{};
    double weight = 0;
    for (std::size_t next = 0; next < pixels.size(); ++next) {
      const std::size_t x = pixels[next] % width_;
      const std::size_t y = pixels[next] / width_;
      const double above = heights_[pixels[next]] - level;
      moment = {moment[0] + above * static_cast<double>(x),
                moment[1] + above * static_cast<double>(y)};
      weight += above;
      // An index of -1 wraps around, and so fails the same test.
      for (const auto& [near_x, near_y] :
           {std::pair{x - 1, y}, {x + 1, y}, {x, y - 1}, {x, y + 1}}) {
        const std::size_t near = near_y * width_ + near_x;
        if (near_x >= width_ || near_y >= height_ || heights_[near] <= level) continue;
        if (owners[near] == kNobody) {
          owners[near] = top;
          pixels.push_back(near);
        }
        is_apart = is_apart && owners[near] == top;
      }
    }
    if (!is_apart || !(weight > 0)) return {};
    return Peak{{moment[0] / weight, moment[1] / weight}, heights_[top]};
  }

  std::size_t width_;
  std::size_t height_;
  std::vector<float> heights_;
};

/// `peaks` go from high to low. The typical height is their median weighted by height, which
/// neither many faint peaks nor a few hot pixels move far.
std::vector<PixelPoint> Bright(const std::vector<Peak>& peaks, double least_height) {
  double rest = std::accumulate(peaks.begin(), peaks.end(), 0.0,
                                [](double sum, const Peak& peak) { return sum + peak.height / 2; });
  const auto typical = std::find_if(peaks.begin(), peaks.end(),
                                    [&](const Peak& peak) { return (rest -= peak.height) <= 0; });
  std::vector<PixelPoint> points;
  for (const Peak& peak : peaks) {
    if (peak.height >= least_height * typical->height) points.push_back(peak.at);
  }
  return points;
}

/// Moves each point until its box is centred on its centroid.
std::vector<PixelPoint> Settled(const Device& device, const DeviceImage& frame,
                                const std::vector<PixelPoint>& peaks,
                                const CentroidOptions& options) {
  constexpr int kMostSteps = 500;
  constexpr double kStill = 1e-5;
  const double farthest = std::max(1.0, options.radius / 2);
  std::vector<PixelPoint> points = peaks;
  for (int step = 0; step < kMostSteps; ++step) {
    const std::vector<Spot> spots = Centroider(device, points, options).Run(frame);
    double moved = 0;
    for (std::size_t spot = 0; spot < spots.size(); ++spot) {
      const auto [x, y] = points[spot] = spots[spot].position;
      Require(std::hypot(x - peaks[spot][0], y - peaks[spot][1]) <= farthest,
              "the reference frame has a spot at ({:.1f}, {:.1f}), but no centroid near it; check "
              "the radius, the dark frame and the threshold",
              peaks[spot][0], peaks[spot][1]);
      moved = std::max(moved, std::hypot(spots[spot].shift[0], spots[spot].shift[1]));
    }
    if (moved < kStill) break;
  }
  return points;
}

/// A row ends where the next point is more than `gap` further down.
void SortInRows(std::vector<PixelPoint>& points, double gap) {
  std::sort(points.begin(), points.end(),
            [](const PixelPoint& a, const PixelPoint& b) { return a[1] < b[1]; });
  for (auto row = points.begin(); row != points.end();) {
    auto end = std::adjacent_find(row, points.end(), [&](const PixelPoint& a, const PixelPoint& b) {
      return b[1] - a[1] > gap;
    });
    if (end != points.end()) ++end;
    std::sort(row, end);
    row = end;
  }
}

}  // namespace

std::vector<PixelPoint> FindSpots(const Device& device, const ImageView& reference,
                                  const CentroidOptions& options, double least_height) {
  RequireHostImage(reference.format, reference.data, "the reference frame");
  RequireUsable(device, options);
  RequireFrames(reference.format, options);
  Require(least_height >= 0 && least_height <= 1,
          "the least height of a spot is a share from 0 to 1, not {}", least_height);
  const Image frame = MeanFrame(reference);
  const std::vector<Peak> peaks = Relief(device, frame, options).Peaks();
  Require(!peaks.empty(), "the reference frame has no spots that stand out from its noise");
  std::vector<PixelPoint> points =
      Settled(device, DeviceImage(device, frame), Bright(peaks, least_height), options);
  SortInRows(points, options.radius + 0.5);
  return points;
}

}  // namespace voxcl
