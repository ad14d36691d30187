#pragma once

#include <limits>

#include "scene.h"

namespace voxcl::test {

// The grids on which the registration tests see the made-up body. Its voxels are about 2 across.

inline constexpr double kVoxel = 2;
inline constexpr std::array kMetrics{Metric::kLocalCorrelation, Metric::kMind,
                                     Metric::kSquaredDifference};
inline constexpr double kAbsent = std::numeric_limits<double>::quiet_NaN();

inline Grid FixedGrid(std::size_t dimension = 3) {
  return dimension == 3 ? SceneGrid({61, 55, 41}, {1.9, 2.1, 2.8})
                        : SceneGrid({67, 59, 1}, {1.9, 2.1, 1});
}

inline Grid MovingGrid(std::size_t dimension = 3) {
  Grid grid = Grid::Centred({57, 63, dimension == 3 ? 53U : 1U}, {2.2, 1.9, 2.3});
  grid.dimension = dimension;
  return grid;
}

inline Image Plain(std::size_t dimension = 3) { return Scene({MovingGrid(dimension)}); }

inline RegistrationResult<Image> Register(const Image& fixed, const Image& moving,
                                          const RegistrationOptions& options = {}) {
  return Registration(Device(), options).Run(fixed, moving);
}

inline Eigen::Affine3d ToEigen(const Affine& affine) {
  return Eigen::Translation3d(Eigen::Vector3d(affine.offset.data())) *
         Eigen::Affine3d(Eigen::Matrix3d(affine.matrix.data()).transpose());
}

}  // namespace voxcl::test
