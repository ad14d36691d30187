#pragma once

#include <voxcl/centroid.h>

namespace voxcl {

// What Centroider and FindSpots share. The checks throw InvalidArgument.

void RequireUsable(const Device& device, const CentroidOptions& options);
void RequireFrames(const ImageFormat& frames, const CentroidOptions& options);

/// The mean of the slices, as float32, or as float64 for a wide pixel type.
Image MeanFrame(const ImageView& stack);

}  // namespace voxcl
