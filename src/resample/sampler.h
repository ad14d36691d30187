#pragma once

#include <array>

#include "core/affine.h"
#include "core/pixel_options.h"

namespace voxcl {

// The host's side of kernels/common/sample.cl.

struct KernelSampler {
  KernelLayout layout;
  cl_int4 blend;
};

struct KernelDisplacedMap {
  KernelMatrix from_index;
  KernelMatrix from_displacement;
};

/// `on_grid` marks the axes along which every look-up falls exactly on a voxel.
KernelSampler MakeSampler(const ImageFormat& format, const std::array<bool, 3>& on_grid = {});

/// `largest` is the most values that any buffer of the kernel holds, if more than the image does.
BuildOptions SamplerOptions(const Runtime& runtime, const PixelPath& path,
                            const KernelSampler& sampler, std::size_t largest = 0);

/// `linear` moves a point once it is displaced.
KernelDisplacedMap MakeDisplacedMap(const Grid& from, const Grid& to,
                                    const Eigen::Affine3d& linear = Eigen::Affine3d::Identity());

/// Takes a voxel and its displacement to the displacement that also includes `linear`, after it.
KernelDisplacedMap FollowedBy(const Grid& grid, const Eigen::Affine3d& linear);

/// Takes a displacement in physical units to one in voxels of `grid`.
KernelMatrix ToVoxels(const Grid& grid);

}  // namespace voxcl
