#pragma once

#include <voxcl/device.h>
#include <voxcl/image.h>

#include <Eigen/Geometry>
#include <array>

namespace voxcl {

using Matrix34 = Eigen::Matrix<double, 3, 4>;

inline Eigen::Vector3d ToEigen(const Vector3& vector) { return {vector[0], vector[1], vector[2]}; }

inline Eigen::Vector3d ToEigen(const Size3& index) {
  return Eigen::Matrix<std::size_t, 3, 1>(index.data()).cast<double>();
}

inline Vector3 FromEigen(const Eigen::Vector3d& vector) {
  return {vector.x(), vector.y(), vector.z()};
}

using RowMajor3 = Eigen::Matrix<double, 3, 3, Eigen::RowMajor>;

/// Continuous index to physical point. A 2D grid lies in the plane z = 0.
Eigen::Affine3d IndexToPoint(const Grid& grid);

/// The continuous index of the grid's centre.
Eigen::Vector3d CentreIndex(const Grid& grid);

/// An index counted from the grid's centre to a physical point.
Eigen::Affine3d CentredIndexToPoint(const Grid& grid);

/// The eight corner voxels, as homogeneous indices counted from the grid's centre.
std::array<Eigen::Vector4d, 8> CentredCorners(const Grid& grid);

/// The physical box around all of the grid's voxels.
Eigen::AlignedBox3d BoundsOf(const Grid& grid);

/// False if a face of either grid parts them, once `map` has moved the first.
bool Overlap(const Grid& first, const Grid& second, const Eigen::Affine3d& map);

/// A right-handed turn about coordinate axis `axis`, exact at multiples of 90 degrees.
Eigen::Matrix3d Turn(int axis, double degrees);

/// A matrix as kernels take it: one float4 for each row.
using KernelMatrix = std::array<cl_float4, 3>;
KernelMatrix ToKernelMatrix(const Matrix34& matrix);
KernelMatrix ToKernelMatrix(const Eigen::Matrix3d& matrix);

}  // namespace voxcl
