#include "measure/frames.h"

#include <algorithm>
#include <cmath>

#include "core/arithmetic.h"
#include "core/pixel_traits.h"
#include "core/require.h"
#include "core/runtime.h"

namespace voxcl {
namespace {

// Float positions resolve the edges of pixels up to here.
constexpr std::size_t kLongestSide = std::size_t{1} << 22U;

void RequireLevels(const CentroidOptions& options) {
  Require(AllFinite(std::array{options.background, options.threshold.value_or(0)}),
          "the background and the threshold must be finite");
  Require(options.threshold.value_or(0) >= 0,
          "the threshold must not be negative; a negative background raises the frame");
  const double share = options.relative_threshold.value_or(0);
  Require(share >= 0 && share < 1,
          "the relative threshold is a share of the peak, from 0 to below 1, not {}", share);
  Require(!options.dark || options.dark->Format().components == 1,
          "the dark frame must be a grey image");
}

}  // namespace

void RequireUsable(const Device& device, const CentroidOptions& options) {
  Require(options.radius >= 0 && options.radius <= kLongestSide,
          "the search radius must be from 0 to {} pixels, not {}", kLongestSide, options.radius);
  Require(options.iterations >= 1 && options.iterations <= CentroidOptions::kMostIterations,
          "a search takes 1 to {} iterations, not {}", CentroidOptions::kMostIterations,
          options.iterations);
  Require(options.multiplier > 0 && std::isfinite(options.multiplier),
          "the box's multiplier must be positive, not {}", options.multiplier);
  for (const double sigma : options.window) {
    Require(sigma > 0 && sigma <= kLongestSide,
            "a window's sigma must be above 0 and at most {} pixels, not {}", kLongestSide, sigma);
  }
  RequireLevels(options);
  Require(options.precision != SumPrecision::kDouble ||
              device.GetRuntime().GetTuning().double_precision != 0,
          "double sums need cl_khr_fp64, which {} lacks; use float sums", device.Info().name);
}

void RequireFrames(const ImageFormat& frames, const CentroidOptions& options) {
  const Size3& size = frames.grid.size;
  Require(frames.components == 1, "the frame has {} components a pixel, but needs 1",
          frames.components);
  Require(std::max(size[0], size[1]) <= kLongestSide,
          "a frame has at most {} pixels a side, not {} x {}", kLongestSide, size[0], size[1]);
  if (!options.dark) return;
  const Size3& dark = options.dark->GetGrid().size;
  Require(dark[0] == size[0] && dark[1] == size[1],
          "the dark frame has {} x {} pixels, but the frame has {} x {}", dark[0], dark[1], size[0],
          size[1]);
}

void AddFrames(const ImageView& stack, double* sums) {
  const Size3& size = stack.format.grid.size;
  WithPixel(stack.format.type, [&](auto pixel) {
    for (std::size_t row = 0; row < size[1] * size[2]; ++row) {
      const std::size_t y = row % size[1];
      const auto* values = reinterpret_cast<const decltype(pixel)*>(
          static_cast<const std::byte*>(stack.data) + stack.format.Offset({0, y, row / size[1]}));
      double* to = sums + y * size[0];
      std::transform(to, to + size[0], values, to, std::plus<double>());
    }
  });
}

Image MeanFrame(const ImageView& stack) {
  const Size3& size = stack.format.grid.size;
  Image mean({Grid{{size[0], size[1], 1}}, PixelType::kFloat64});
  std::fill_n(mean.Data<double>(), size[0] * size[1], 0);
  AddFrames(stack, mean.Data<double>());
  std::for_each_n(mean.Data<double>(), size[0] * size[1],
                  [&](double& sum) { sum /= static_cast<double>(size[2]); });
  return TraitsOf(stack.format.type).IsWide() ? std::move(mean) : ToFloat(mean);
}

}  // namespace voxcl
