#pragma once

#include <voxcl/rotation.h>

#include "core/affine.h"

namespace voxcl {

/// Queues output(i) = input(map * i), where both are indices. The images have been checked.
void ResampleAffine(const DeviceImage& input, const DeviceImage& output, const Matrix34& map,
                    Interpolation interpolation, double fill);

/// Queues output(x) = input(x + field(x)). The images have been checked.
void ResampleThroughField(const DeviceImage& input, const DeviceImage& field,
                          const DeviceImage& output, double fill);

}  // namespace voxcl
