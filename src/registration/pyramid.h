#pragma once

#include <voxcl/device_image.h>

namespace voxcl {

/// A grid of `size` voxels that are `factors` times as long, and start at the same corner.
Grid Coarsened(const Grid& grid, const Size3& size, const Vector3& factors);

/// A float32 level of ITK's MultiResolutionPyramidImageFilter: blurred by half of each factor, also
/// a factor of 1, then resampled. No axis shrinks by more than its length.
DeviceImage Shrink(const DeviceImage& image, Size3 factors);

}  // namespace voxcl
