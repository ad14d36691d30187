#pragma once

#include "core/image_part.h"
#include "resample/sampler.h"

namespace voxcl {

/// Queues the cubic B-spline coefficients of an image, with the border that
/// kernels/resample/cubic.cl expects, and gives `sampler` their pitches. `real` is their type.
Buffer SplineCoefficients(Runtime& runtime, const ImagePart& image, PixelType real,
                          KernelSampler& sampler);

/// That takes two buffers of this format.
ImageFormat SplineFormat(Size3 size, PixelType real, bool along_z);

/// How far from a look-up the voxels still count.
std::size_t SplineReach(PixelType real);

}  // namespace voxcl
