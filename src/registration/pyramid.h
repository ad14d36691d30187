#pragma once

#include <voxcl/device_image.h>

namespace voxcl {

/// A float32 level of ITK's MultiResolutionPyramidImageFilter: blurred by half of each factor, also
/// a factor of 1, then resampled. No axis shrinks by more than its length.
DeviceImage Shrink(const DeviceImage& image, Size3 factors);

}  // namespace voxcl
