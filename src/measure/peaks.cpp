#include "measure/peaks.h"

#include <voxcl/resampler.h>

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <optional>

#include "core/arithmetic.h"
#include "filter/convolve.h"

namespace voxcl {
namespace {

using Pixels = std::vector<float>;

/// Visits the pixels that share a side with one.
template <class Visit>
void ForNeighbours(std::size_t pixel, const Size3& size, const Visit& visit) {
  if (pixel % size[0] > 0) visit(pixel - 1);
  if (pixel % size[0] + 1 < size[0]) visit(pixel + 1);
  if (pixel >= size[0]) visit(pixel - size[0]);
  if (pixel / size[0] + 1 < size[1]) visit(pixel + size[0]);
}

/// The median of each tile of the frame, interpolated, so that uneven light hides no spot.
Image Ground(const Device& device, const Image& frame, double box) {
  constexpr double kLeastTile = 32;
  const Size3& size = frame.GetGrid().size;
  Grid coarse;
  for (const std::size_t axis : {0, 1}) {
    const auto length = static_cast<double>(size[axis]);
    const double tiles = std::ceil(length / std::max(box, kLeastTile));
    coarse.size[axis] = static_cast<std::size_t>(tiles);
    coarse.spacing[axis] = length / tiles;
    coarse.origin[axis] = (coarse.spacing[axis] - 1) / 2;
  }
  std::vector<Pixels> tiles(coarse.VoxelCount());
  for (std::size_t pixel = 0; pixel < size[0] * size[1]; ++pixel) {
    const std::size_t x = pixel % size[0] * coarse.size[0] / size[0];
    const std::size_t y = pixel / size[0] * coarse.size[1] / size[1];
    const float value = frame.Data<float>()[pixel];
    if (std::isfinite(value)) tiles[y * coarse.size[0] + x].push_back(value);
  }
  Image medians({coarse});
  std::ranges::transform(tiles, medians.Data<float>(),
                         [](Pixels& tile) { return tile.empty() ? 0 : Quantile(tile, 0.5); });
  return Resampler(device).Run(medians, {}, Grid{size});
}

/// Lowers each pixel that has next to nothing beside it, as a hot one has.
Pixels WithoutSpikes(const Pixels& heights, const Size3& size) {
  constexpr float kSpikeRatio = 12;
  Pixels lowered = heights;
  for (std::size_t pixel = 0; pixel < heights.size(); ++pixel) {
    float beside = 0;
    ForNeighbours(pixel, size, [&](std::size_t near) { beside = std::max(beside, heights[near]); });
    if (heights[pixel] > kSpikeRatio * beside) lowered[pixel] = beside;
  }
  return lowered;
}

Pixels Smoothed(const Device& device, Pixels heights, const Size3& size) {
  const Taps binomial{0.5, 0.25};
  const ImageFormat format{Grid{size}};
  const DeviceImage image(device, ImageView{format, heights.data()});
  const DeviceImage between(device, format);
  Convolve(device.GetRuntime(), image, between, 0, binomial, Boundary::kMirror);
  Convolve(device.GetRuntime(), between, image, 1, binomial, Boundary::kMirror);
  image.Download({format, heights.data()});
  return heights;
}

// Spots lie above the ground, so the noise is told from the lower values.
float NoiseFloor(Pixels heights) {
  // Of normal noise these shares lie 1 and 2 sigmas below the mean.
  constexpr double kOneBelow = 0.159;
  constexpr double kTwoBelow = 0.023;
  constexpr float kSigmas = 8;
  const float one_below = Quantile(heights, kOneBelow);
  const float sigma = one_below - Quantile(heights, kTwoBelow);
  return std::max(one_below + kSigmas * sigma, 0.0F);
}

/// A fair sample of the noise: a pixel's own is independent of its neighbours', but a spot is not.
Pixels AmongDimNeighbours(const Pixels& heights, const Size3& size) {
  Pixels around(heights.size());
  for (std::size_t pixel = 0; pixel < heights.size(); ++pixel)
    ForNeighbours(pixel, size, [&](std::size_t near) { around[pixel] += heights[near]; });
  Pixels sample = around;
  const float dim = Quantile(sample, 0.5);
  sample.clear();
  for (std::size_t pixel = 0; pixel < heights.size(); ++pixel) {
    if (around[pixel] <= dim) sample.push_back(heights[pixel]);
  }
  return sample;
}

// The noise of a few photons a pixel reaches far higher than its lower values tell. This is Cornish
// and Fisher's estimate of how high, from its skew.
double ShotNoiseFloor(const Pixels& heights, const Size3& size) {
  constexpr double kSigmas = 7;
  // The highest values may be hot pixels: a share, and a few more that matter in a small frame.
  constexpr double kHotShare = 0.005;
  constexpr double kHotCount = 32;
  // The sums of the squares and the cubes of Smoothed's weights.
  constexpr double kSquares = 9.0 / 64;
  constexpr double kCubes = 25.0 / 1024;
  Pixels sample = AmongDimNeighbours(heights, size);
  const double hot = kHotShare + kHotCount / static_cast<double>(sample.size());
  const float highest = Quantile(sample, std::max(1 - hot, 0.0));
  const Eigen::ArrayXd noise =
      Eigen::ArrayXf::Map(sample.data(), std::ssize(sample)).min(highest).cast<double>();
  const double mean = noise.mean();
  const double variance = kSquares * (noise - mean).square().mean();
  const double skew = kCubes * (noise - mean).cube().mean();
  if (skew <= 0) return 0;
  return mean + kSigmas * std::sqrt(variance) + (kSigmas * kSigmas - 1) / 6 * skew / variance;
}

constexpr std::size_t kNobody = ~std::size_t{0};

/// Claims the pixels around `top` down to half its height. If that reaches another's, it is no
/// peak of its own.
std::optional<Peak> Flood(const Pixels& heights, const Size3& size, std::size_t top,
                          std::vector<std::size_t>& owners) {
  const float level = heights[top] / 2;
  std::vector<std::size_t> pixels{top};
  owners[top] = top;
  bool is_apart = true;
  PixelPoint moment{};
  double weight = 0;
  for (std::size_t next = 0; next < pixels.size(); ++next) {
    const std::size_t row = pixels[next] / size[0];
    const double above = heights[pixels[next]] - level;
    moment[0] += above * static_cast<double>(pixels[next] % size[0]);
    moment[1] += above * static_cast<double>(row);
    weight += above;
    ForNeighbours(pixels[next], size, [&](std::size_t near) {
      if (heights[near] <= level) return;
      if (owners[near] == kNobody) {
        owners[near] = top;
        pixels.push_back(near);
      }
      is_apart = is_apart && owners[near] == top;
    });
  }
  if (!is_apart) return {};
  return Peak{{moment[0] / weight, moment[1] / weight}, heights[top]};
}

std::vector<Peak> PeaksOf(const Pixels& heights, const Size3& size) {
  const float floor = NoiseFloor(heights);
  std::vector<std::size_t> tops;
  for (std::size_t pixel = 0; pixel < heights.size(); ++pixel) {
    if (heights[pixel] > floor) tops.push_back(pixel);
  }
  std::ranges::stable_sort(tops,
                           [&](std::size_t a, std::size_t b) { return heights[a] > heights[b]; });
  std::vector<std::size_t> owners(heights.size(), kNobody);
  std::vector<Peak> peaks;
  for (const std::size_t top : tops) {
    if (owners[top] != kNobody) continue;
    if (const auto peak = Flood(heights, size, top, owners)) peaks.push_back(*peak);
  }
  return peaks;
}

}  // namespace

std::vector<Peak> FindPeaks(const Device& device, const Image& frame, double box) {
  // Heights this close to the ground are its rounding errors.
  constexpr float kRounding = 1e-6F;
  const Size3& size = frame.GetGrid().size;
  Pixels heights(size[0] * size[1]);
  std::transform(
      frame.Data<float>(), frame.Data<float>() + heights.size(),
      Ground(device, frame, box).Data<float>(), heights.begin(), [](float value, float ground) {
        const float height = value - ground;
        return std::isfinite(height) && std::abs(height) > kRounding * std::abs(ground) ? height
                                                                                        : 0;
      });
  std::vector<Peak> peaks = PeaksOf(Smoothed(device, WithoutSpikes(heights, size), size), size);
  // Where there is nothing else, single pixels are the spots.
  if (peaks.empty()) return PeaksOf(Smoothed(device, heights, size), size);
  const double floor = ShotNoiseFloor(heights, size);
  std::erase_if(peaks, [&](const Peak& peak) { return peak.height <= floor; });
  return peaks;
}

}  // namespace voxcl
