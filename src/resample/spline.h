#pragma once

#include "resample/sampler.h"

namespace voxcl {

/// Queues the cubic B-spline coefficients of an image, with the border that
/// kernels/resample/cubic.cl expects, and gives `sampler` their pitches. `real` is their type.
Buffer SplineCoefficients(const DeviceImage& image, PixelType real, KernelSampler& sampler);

}  // namespace voxcl
