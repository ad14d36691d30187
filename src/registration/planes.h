#pragma once

#include "resample/sampler.h"

namespace voxcl {

// The host's side of kernels/registration/planes.cl.

inline constexpr std::size_t kPlaneMargin = 32;

struct KernelPlanes {
  KernelLayout layout;
  cl_long component_pitch;
};

inline KernelPlanes PlanesOf(const Grid& grid) {
  return {LayoutOf({grid}), static_cast<cl_long>(RoundUp(grid.VoxelCount(), kPlaneMargin))};
}

/// The size of a working buffer, with its margins.
inline std::size_t PlaneBytes(std::size_t values) {
  return (values + 2 * kPlaneMargin) * sizeof(cl_float);
}

/// Takes central differences to a gradient along the world axes.
inline KernelMatrix ToGradient(const Grid& grid) {
  const Eigen::Matrix3d steps = IndexToPoint(grid).linear();
  const Eigen::Vector3d squared_spacing = ToEigen(grid.spacing).array().square();
  Eigen::Matrix3d to_gradient = steps * (2 * squared_spacing).cwiseInverse().asDiagonal();
  if (grid.dimension == 2) to_gradient.col(2).setZero();
  return ToKernelMatrix(to_gradient);
}

}  // namespace voxcl
