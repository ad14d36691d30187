#pragma once

#include <voxcl/device_image.h>
#include <voxcl/export.h>

#include <optional>

namespace voxcl {

/// The defaults are those that ITK's demons examples use.
struct HistogramMatching {
  std::size_t bins = 1024;
  std::size_t points = 7;  ///< How many quantiles are made to agree.
  /// Leaves voxels below the mean, which are mostly background, out of the quantiles.
  bool threshold_at_mean = true;
};

/// `source` as float32, with its intensities mapped to resemble those of `reference`, as ITK's
/// HistogramMatchingImageFilter does for float images. The map comes from the finite voxels within
/// each image's mask, if it has one, and applies to every voxel.
VOXCL_EXPORT DeviceImage MatchHistogram(const DeviceImage& source, const DeviceImage& reference,
                                        const HistogramMatching& options = {},
                                        const std::optional<DeviceImage>& source_mask = {},
                                        const std::optional<DeviceImage>& reference_mask = {});

}  // namespace voxcl
