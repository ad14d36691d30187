#pragma once

#include "core/affine.h"
#include "core/operands.h"
#include "core/require.h"

namespace voxcl {

// What errors call the images of a registration.
inline constexpr const char* kRegistration = "the registration";
inline constexpr const char* kFixed = "the fixed image";
inline constexpr const char* kMoving = "the moving image";
inline constexpr const char* kFixedMask = "the fixed mask";
inline constexpr const char* kMovingMask = "the moving mask";
inline constexpr const char* kField = "the displacement field";
inline constexpr const char* kInitialField = "the initial field";

inline void RequirePair(const Device& device, const DeviceImage& fixed, const DeviceImage& moving) {
  RequireInput(device, fixed, kFixed);
  RequireInput(device, moving, kMoving);
  RequireSameDimension(fixed.GetGrid(), kFixed, moving.GetGrid(), kMoving);
}

/// `linear` takes fixed points to moving ones.
inline void RequireOverlap(const Grid& fixed, const Grid& moving, const Eigen::Affine3d& linear,
                           const char* advice) {
  Require(Overlap(fixed, moving, linear),
          "{} (origin {}) and {} (origin {}) do not overlap in physical space; {}", kFixed,
          fixed.origin, kMoving, moving.origin, advice);
}

}  // namespace voxcl
