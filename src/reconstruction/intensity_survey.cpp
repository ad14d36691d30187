#include <voxcl/scan_survey.h>

#include <cmath>

#include "core/arithmetic.h"
#include "core/operands.h"
#include "core/pixel_traits.h"
#include "core/regions.h"
#include "core/require.h"

namespace voxcl {
namespace {

// Above this are only hot pixels and the tail of the noise.
constexpr double kBrightest = 0.99;

template <class Wanted>
std::vector<float> FinitePixels(const Image& views, Wanted&& wanted) {
  const Size3& size = views.GetGrid().size;
  std::vector<float> values;
  for (std::size_t row = 0; row < size[1] * size[2]; ++row) {
    for (std::size_t x = 0; x < size[0]; ++x) {
      const float value = views.Data<float>()[row * size[0] + x];
      if (std::isfinite(value) && wanted(x, row % size[1], value)) values.push_back(value);
    }
  }
  return values;
}

std::vector<float> AllPixels(const Image& views) {
  return FinitePixels(views,
                      [](std::size_t /*x*/, std::size_t /*y*/, float /*value*/) { return true; });
}

}  // namespace

Image SampleViews(const ImageSource& projections, std::size_t views, std::size_t most_pixels) {
  RequireComponents(projections.Format(), "the projection stack");
  const Size3& size = projections.GetGrid().size;
  const auto step = static_cast<std::size_t>(
      std::ceil(std::sqrt(DivideUp(size[0] * size[1], std::max<std::size_t>(most_pixels, 1)))));
  ImageFormat format = projections.Format().Packed();
  format.grid.size = {DivideUp(size[0], step), DivideUp(size[1], step), std::min(size[2], views)};
  Image sample(format);
  WithPixel(format.type, [&](auto pixel) {
    auto* next = sample.Data<decltype(pixel)>();
    for (std::size_t each = 0; each < format.grid.size[2]; ++each) {
      const Image view =
          projections.Read(Layers({{}, size}, 2, each * size[2] / format.grid.size[2], 1));
      for (std::size_t y = 0; y < size[1]; y += step) {
        for (std::size_t x = 0; x < size[0]; x += step)
          *next++ = view.Data<decltype(pixel)>()[y * size[0] + x];
      }
    }
  });
  return sample;
}

double EstimateI0(const ImageView& views) {
  // Noise and a tube's heel effect spread air over about this share of its level.
  constexpr double kSpread = 0.15;
  const Image pixels = ToFloat(views);
  std::vector<float> all = AllPixels(pixels);
  const double brightest = all.empty() ? 0 : Quantile(all, kBrightest);
  Require(brightest > 0, "the views have no bright pixels to estimate I0 from");
  std::vector<float> air =
      FinitePixels(pixels, [&](std::size_t /*x*/, std::size_t /*y*/, float value) {
        return value >= (1 - kSpread) * brightest;
      });
  return Quantile(air, 0.5);
}

bool LooksLikeCounts(const ImageView& views) {
  constexpr double kNearBrightest = 0.8;
  constexpr double kLargestLineIntegral = 1000;
  const Image pixels = ToFloat(views);
  const Size3& size = views.format.grid.size;
  std::vector<float> all = AllPixels(pixels);
  std::vector<float> rim = FinitePixels(pixels, [&](std::size_t x, std::size_t y, float /*value*/) {
    return x == 0 || x + 1 == size[0] || (size[1] > 2 && (y == 0 || y + 1 == size[1]));
  });
  if (rim.empty()) return false;
  const double brightest = Quantile(all, kBrightest);
  return Quantile(all, 0.5) > kLargestLineIntegral ||
         (brightest > 0 && Quantile(rim, 0.5) >= kNearBrightest * brightest);
}

}  // namespace voxcl
