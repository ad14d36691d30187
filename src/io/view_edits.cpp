#include "io/view_edits.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "core/arithmetic.h"
#include "core/regions.h"
#include "core/require.h"

namespace voxcl {
namespace {

constexpr std::size_t kLargestMedianRadius = 15;

bool HasMedian(const ReadOptions& options) {
  return options.median_radius[0] + options.median_radius[1] > 0;
}

bool HasBinning(const ReadOptions& options) {
  return options.binning[0] > 1 || options.binning[1] > 1;
}

/// Counted from the cropped stack's first pixel.
Region Unbinned(Region region, const ReadOptions& options) {
  for (const std::size_t axis : {0, 1}) {
    region.first[axis] *= options.binning[axis];
    region.size[axis] *= options.binning[axis];
  }
  return region;
}

Region Uncropped(Region region, const ReadOptions& options) {
  for (std::size_t axis = 0; axis < 3; ++axis) region.first[axis] += (*options.lower_crop)[axis];
  return region;
}

/// A float image whose pixel (x, y, view) is value(x, y, view).
template <class Value>
Image Generate(const Size3& size, const Value& value) {
  Image image(ImageFormat{Grid{size}});
#pragma omp parallel for
  for (std::size_t row = 0; row < size[1] * size[2]; ++row) {
    for (std::size_t x = 0; x < size[0]; ++x) {
      image.Data<float>()[row * size[0] + x] = value(x, row % size[1], row / size[1]);
    }
  }
  return image;
}

float PixelAt(const Image& image, std::size_t x, std::size_t y, std::size_t view,
              std::size_t component = 0) {
  const Size3& size = image.GetGrid().size;
  return image
      .Data<float>()[((view * size[1] + y) * size[0] + x) * image.Format().components + component];
}

// As in RTK, both ends of the raw range mean a saturated pixel.
float Upright(float downward) {
  constexpr float kRange = 65536;
  return downward == 0 || downward == kRange - 1 ? kRange - 1 : kRange - downward;
}

Image OneChannel(const Image& views, const ReadOptions& options, bool invert) {
  return Generate(views.GetGrid().size, [&](std::size_t x, std::size_t y, std::size_t view) {
    const float value = PixelAt(views, x, y, view, options.component.value_or(0));
    return invert ? Upright(value) : value;
  });
}

Image ConditionalMedian(const Image& views, const ReadOptions& options) {
  const Size3& size = views.GetGrid().size;
  const auto near = [&](std::size_t at, std::size_t step, std::size_t axis) {
    const std::size_t radius = options.median_radius[axis];
    return std::clamp(at + step, radius, radius + size[axis] - 1) - radius;
  };
  return Generate(size, [&](std::size_t x, std::size_t y, std::size_t view) {
    thread_local std::vector<double> around;
    around.clear();
    for (std::size_t row = 0; row <= 2 * options.median_radius[1]; ++row) {
      for (std::size_t column = 0; column <= 2 * options.median_radius[0]; ++column) {
        around.push_back(PixelAt(views, near(x, column, 0), near(y, row, 1), view));
      }
    }
    const float value = PixelAt(views, x, y, view);
    if (!AllFinite(around)) return value;
    const auto count = static_cast<double>(around.size());
    const double mean = std::accumulate(around.begin(), around.end(), 0.0) / count;
    const double squares =
        std::inner_product(around.begin(), around.end(), around.begin(), 0.0) / count;
    const double median = Quantile(around, 0.5);
    return std::abs(value - median) > options.median_threshold * std::sqrt(squares - mean * mean)
               ? static_cast<float>(median)
               : value;
  });
}

Image Bin(const Image& views, const Region& part, const std::array<std::size_t, 2>& factors) {
  const Size3& size = part.size;
  return Generate({size[0] / factors[0], size[1] / factors[1], size[2]},
                  [&](std::size_t x, std::size_t y, std::size_t view) {
                    double sum = 0;
                    for (std::size_t at = 0; at < factors[0] * factors[1]; ++at) {
                      sum += PixelAt(views, part.first[0] + x * factors[0] + at % factors[0],
                                     part.first[1] + y * factors[1] + at / factors[0], view);
                    }
                    return static_cast<float>(sum / static_cast<double>(factors[0] * factors[1]));
                  });
}

}  // namespace

ImageFormat EditedFormat(const ImageFormat& stored, const ReadOptions& options, bool invert) {
  Require(options.component || stored.components == 1,
          "the projections have {} channels; choose one (--component)", stored.components);
  Require(options.component.value_or(0) < stored.components,
          "the projections have {} channel(s), counted from 0", stored.components);
  Require(std::max(options.median_radius[0], options.median_radius[1]) <= kLargestMedianRadius,
          "the median's radius is at most {}", kLargestMedianRadius);
  ImageFormat format{stored.grid,
                     ChangesPixels(stored, options, invert) ? PixelType::kFloat32 : stored.type};
  Vector3 first_centre{};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const std::size_t lower = (*options.lower_crop)[axis];
    const std::size_t dropped = lower + (*options.upper_crop)[axis];
    const std::size_t factor = axis < 2 ? options.binning[axis] : 1;
    Require(factor >= 1 && dropped + factor <= stored.grid.size[axis],
            "cropping {} and binning by {} leaves nothing of the projections' {} values on axis {}",
            dropped, factor, stored.grid.size[axis], axis);
    format.grid.size[axis] = (stored.grid.size[axis] - dropped) / factor;
    format.grid.spacing[axis] *= static_cast<double>(factor);
    if (axis < 2)
      first_centre[axis] = static_cast<double>(lower) + static_cast<double>(factor - 1) / 2;
  }
  format.grid.origin = stored.grid.PointAt(first_centre);
  return format;
}

bool ChangesPixels(const ImageFormat& stored, const ReadOptions& options, bool invert) {
  const Size3& lower = *options.lower_crop;
  const Size3& upper = *options.upper_crop;
  return invert || stored.components > 1 || lower[0] + lower[1] + upper[0] + upper[1] > 0 ||
         HasMedian(options) || HasBinning(options);
}

Region StoredRegion(const ImageFormat& stored, const ReadOptions& options, const Region& edited) {
  Size3 cropped = stored.grid.size;
  for (std::size_t axis = 0; axis < 3; ++axis)
    cropped[axis] -= (*options.lower_crop)[axis] + (*options.upper_crop)[axis];
  const Size3 margin{options.median_radius[0], options.median_radius[1], 0};
  return Uncropped(Widened(Unbinned(edited, options), margin, cropped), options);
}

Image Edit(const Image& views, const Region& stored, const ReadOptions& options, bool invert,
           const Region& edited) {
  Image values = OneChannel(ToFloat(views), options, invert);
  if (HasMedian(options)) values = ConditionalMedian(values, options);
  if (!HasMedian(options) && !HasBinning(options)) return values;
  return Bin(values, RelativeTo(stored, Uncropped(Unbinned(edited, options), options)),
             options.binning);
}

}  // namespace voxcl
