#pragma once

#include <voxcl/image.h>

#include <cstdint>
#include <utility>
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

/// What a preview shows of an image: the middle slice along each axis.
class MiddleSlices {
 public:
  explicit MiddleSlices(const ImageFormat& format);
  explicit MiddleSlices(const Image& image);

  /// Keeps what a box of the image has of them.
  void Take(const Region& region, const ImageView& pixels);

  /// Side by side and to scale, with NaN around them.
  [[nodiscard]] std::vector<float> Sheet() const;
  [[nodiscard]] const Grid& GetGrid() const { return grid_; }

 private:
  Grid grid_;
  std::vector<std::pair<Region, Image>> slices_;
};

Image Preview(const MiddleSlices& slices);
ImageFormat PreviewFormat(const Grid& grid);

/// The same slices of images on one grid: `fixed` in magenta and the other in green, so that what
/// matches is grey. `before` is in the upper row, and `after` in the lower.
Image OverlayPreview(const Image& fixed, const Image& before, const Image& after);
ImageFormat OverlayFormat(const Grid& grid);

}  // namespace voxcl::cli
