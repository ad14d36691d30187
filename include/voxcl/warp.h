#pragma once

#include <voxcl/device_image.h>
#include <voxcl/export.h>

namespace voxcl {

/// Resamples `image` onto the grid of a displacement field: output(x) = image(x + field(x)), with
/// linear interpolation, and `fill` outside. The field has one float32 component for each
/// dimension, in physical units. The output keeps the pixel type; integers are rounded to nearest.
VOXCL_EXPORT DeviceImage Warp(const DeviceImage& image, const DeviceImage& field, double fill = 0);

VOXCL_EXPORT Image Warp(const Device& device, const ImageView& image, const ImageView& field,
                        double fill = 0);

}  // namespace voxcl
