#pragma once

#include <voxcl/resampler.h>

#include <array>

#include "core/affine.h"

namespace voxcl {

/// Takes a voxel of `output` to a continuous index of `input`.
Matrix34 IndexMap(const Grid& output, const Affine& transform, const Grid& input);

/// Mirrors FixedPointMap in kernels/resample/resample.cl.
using FixedPointMap = std::array<cl_long4, 3>;
FixedPointMap ToFixedPoint(Matrix34 map, const Grid& output);

/// The axes of the input along which every look-up falls exactly on a voxel.
std::array<bool, 3> AxesOnGrid(const Matrix34& map);

}  // namespace voxcl
