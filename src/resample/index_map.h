#pragma once

#include <voxcl/resampler.h>

#include <array>

#include "core/affine.h"

namespace voxcl {

/// Throws InvalidArgument unless the transform is finite. In 2D, z stays as it is.
Eigen::Affine3d ToEigen(const Affine& transform, std::size_t dimension);
Affine FromEigen(const Eigen::Affine3d& map);

/// Takes a voxel of `output` to a continuous index of `input`.
Matrix34 IndexMap(const Grid& output, const Affine& transform, const Grid& input);

/// The voxels of an input of `size` that surround a tile's look-ups, or the nearest ones. Each
/// look-up may be off by up to `play` along each axis.
Region BoxReached(const Matrix34& map, const Region& tile, const Size3& size,
                  const Eigen::Vector3d& play = Eigen::Vector3d::Zero());

/// Mirrors FixedPointMap in kernels/resample/resample.cl.
using FixedPointMap = std::array<cl_long4, 3>;
FixedPointMap ToFixedPoint(Matrix34 map, const Grid& output);

/// The same map between parts of the two images that start at these voxels. No bit is lost.
FixedPointMap Between(const FixedPointMap& whole, const Size3& output_first,
                      const Size3& input_first);

/// The axes of the input along which every look-up falls exactly on a voxel.
std::array<bool, 3> AxesOnGrid(const Matrix34& map);

}  // namespace voxcl
