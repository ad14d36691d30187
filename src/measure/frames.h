#pragma once

#include <voxcl/centroid.h>

namespace voxcl {

// What Centroider and FindSpots share. The checks throw InvalidArgument.

void RequireUsable(const Device& device, const CentroidOptions& options);
void RequireFrames(const ImageFormat& frames, const CentroidOptions& options);

/// Adds each slice to `sums`, which has a value for each of its pixels.
VOXCL_EXPORT void AddFrames(const ImageView& stack, double* sums);

/// The mean of the slices, as float32, or as float64 for a wide pixel type.
Image MeanFrame(const ImageView& stack);

}  // namespace voxcl
