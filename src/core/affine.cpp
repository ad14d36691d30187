#include "core/affine.h"

#include <cmath>

#include "core/arithmetic.h"

namespace voxcl {
namespace {

Eigen::AlignedBox3d IndexBox(const Grid& grid) {
  const Eigen::Vector3d half_voxel = Eigen::Vector3d::Constant(0.5);
  return {-half_voxel, 2 * CentreIndex(grid) + half_voxel};
}

}  // namespace

Eigen::Affine3d IndexToPoint(const Grid& grid) {
  const Eigen::Map<const RowMajor3> direction(grid.direction.data());
  Eigen::Affine3d map = Eigen::Affine3d::Identity();
  map.linear() = direction * ToEigen(grid.spacing).asDiagonal();
  map.translation() = ToEigen(grid.origin);
  if (grid.dimension == 2) {
    map.matrix().row(2).setZero();
    map.matrix().col(2) = Eigen::Vector4d::UnitZ();
  }
  return map;
}

Eigen::Vector3d CentreIndex(const Grid& grid) {
  const Eigen::Map<const Eigen::Array<std::size_t, 3, 1>> size(grid.size.data());
  return (size.cast<double>() - 1) / 2;
}

Eigen::Affine3d CentredIndexToPoint(const Grid& grid) {
  return IndexToPoint(grid) * Eigen::Translation3d(CentreIndex(grid));
}

std::array<Eigen::Vector4d, 8> CentredCorners(const Grid& grid) {
  const Eigen::AlignedBox3d box(-CentreIndex(grid), CentreIndex(grid));
  std::array<Eigen::Vector4d, 8> corners;
  for (std::size_t corner = 0; corner < corners.size(); ++corner) {
    corners[corner] =
        box.corner(static_cast<Eigen::AlignedBox3d::CornerType>(corner)).homogeneous();
  }
  return corners;
}

Eigen::AlignedBox3d BoundsOf(const Grid& grid) {
  return IndexBox(grid).transformed(IndexToPoint(grid));
}

bool Overlap(const Grid& first, const Grid& second, const Eigen::Affine3d& map) {
  const Eigen::Affine3d to_second = IndexToPoint(second).inverse() * map * IndexToPoint(first);
  return IndexBox(first).transformed(to_second).intersects(IndexBox(second)) &&
         IndexBox(second).transformed(to_second.inverse()).intersects(IndexBox(first));
}

Eigen::Matrix3d Turn(int axis, double degrees) {
  if (degrees == 0) return Eigen::Matrix3d::Identity();
  const double reduced = std::remainder(degrees, 360.0);
  Eigen::Matrix3d turn =
      Eigen::AngleAxisd(reduced * kRadiansPerDegree, Eigen::Vector3d::Unit(axis)).matrix();
  if (std::remainder(reduced, 90.0) == 0) turn = turn.array().round();
  return turn;
}

KernelMatrix ToKernelMatrix(const Matrix34& matrix) {
  KernelMatrix rows{};
  for (int row = 0; row < 3; ++row) {
    Eigen::Map<Eigen::RowVector4f>(rows[row].s) = matrix.row(row).cast<float>();
  }
  return rows;
}

KernelMatrix ToKernelMatrix(const Eigen::Matrix3d& matrix) {
  Matrix34 padded = Matrix34::Zero();
  padded.leftCols<3>() = matrix;
  return ToKernelMatrix(padded);
}

}  // namespace voxcl
