#pragma once

#include "core/operands.h"

namespace voxcl {

// What errors call the images of a registration.
inline constexpr const char* kFixed = "the fixed image";
inline constexpr const char* kMoving = "the moving image";
inline constexpr const char* kField = "the displacement field";
inline constexpr const char* kInitialField = "the initial field";

inline void RequirePair(const Device& device, const DeviceImage& fixed, const DeviceImage& moving) {
  RequireInput(device, fixed, kFixed);
  RequireInput(device, moving, kMoving);
  RequireSameDimension(fixed.GetGrid(), kFixed, moving.GetGrid(), kMoving);
}

}  // namespace voxcl
