#pragma once

#include <voxcl/centroid.h>

#include <vector>

namespace voxcl {

struct Peak {
  PixelPoint at;
  double height;
};

/// The peaks of a float32 frame that stand clear of its noise, and that no ridge at half their
/// height joins to a higher one, from high to low. `box` is about the distance between spots.
std::vector<Peak> FindPeaks(const Device& device, const Image& frame, double box);

}  // namespace voxcl
