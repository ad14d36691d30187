#pragma once

#include <voxcl/image.h>

#include <cstdint>
#include <vector>

namespace voxcl::cli {

/// Spreads values over the greys. The share `clipped` of them, at each end, is black or white.
class Shades {
 public:
  explicit Shades(const std::vector<float>& values, double clipped = 0.005);
  std::uint8_t operator()(float value) const;

 private:
  float black_;
  float white_;
};

/// The middle slice along each axis, side by side and to scale, in grey.
Image Preview(const Image& image);
ImageFormat PreviewFormat(const Grid& grid);

/// The same slices of images on one grid: `fixed` in magenta and the other in green, so that what
/// matches is grey. `before` is in the upper row, and `after` in the lower.
Image OverlayPreview(const Image& fixed, const Image& before, const Image& after);
ImageFormat OverlayFormat(const Grid& grid);

}  // namespace voxcl::cli
