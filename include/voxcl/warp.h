#pragma once

#include <voxcl/resampler.h>

namespace voxcl {

/// Short for Resampler::Warp with linear interpolation.
inline DeviceImage Warp(const DeviceImage& image, const DeviceImage& field, double fill = 0) {
  return Resampler(image.GetDevice(), {Interpolation::kLinear, fill}).Warp(image, field);
}

inline Image Warp(const Device& device, const ImageView& image, const ImageView& field,
                  double fill = 0) {
  return Resampler(device, {Interpolation::kLinear, fill}).Warp(image, field);
}

}  // namespace voxcl
