#pragma once

#include <voxcl/image.h>

namespace voxcl::cli {

/// The middle slice along each axis, side by side and to scale, in grey.
Image Preview(const Image& image);
ImageFormat PreviewFormat(const Grid& grid);

/// The same slices of images on one grid: `fixed` in magenta and the other in green, so that what
/// matches is grey. `before` is in the upper row, and `after` in the lower.
Image OverlayPreview(const Image& fixed, const Image& before, const Image& after);
ImageFormat OverlayFormat(const Grid& grid);

}  // namespace voxcl::cli
