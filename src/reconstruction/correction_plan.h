#pragma once

#include <voxcl/correction.h>

#include <optional>
#include <vector>

namespace voxcl {

/// A correction as the kernel takes it, worked out once for the whole detector.
struct CorrectionPlan {
  /// Throws InvalidArgument if `correction` does not suit views of this format.
  CorrectionPlan(const ImageFormat& detector, const Correction& correction);

  PixelType type;
  bool counts;
  float air;  ///< Above dark.
  float dark;
  std::vector<float> polynomial;
  std::optional<Image> maps;  ///< One slice each for air, dark and the offsets.
};

}  // namespace voxcl
