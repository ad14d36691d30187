#pragma once

#include <voxcl/centroid.h>

#include <vector>

namespace voxcl::cli {

struct SpotPreview {
  Image image;
  int gain;  ///< How many times their length the shifts are drawn.
};

/// The first frame in grey, with each box in blue, or red if it is flagged, and its shift in
/// yellow.
SpotPreview DrawSpots(const ImageView& frames, const std::vector<PixelPoint>& references,
                      const std::vector<Spot>& spots, double radius);
ImageFormat SpotPreviewFormat(const Grid& frames);

}  // namespace voxcl::cli
