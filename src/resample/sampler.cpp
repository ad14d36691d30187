#include "resample/sampler.h"

#include <algorithm>
#include <limits>

namespace voxcl {

KernelSampler MakeSampler(const ImageFormat& format, const std::array<bool, 3>& on_grid) {
  KernelSampler sampler{LayoutOf(format), {}};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    sampler.blend.s[axis] = format.grid.size[axis] > 1 && !on_grid[axis] ? 1 : 0;
  }
  return sampler;
}

BuildOptions SamplerOptions(const Runtime& runtime, const PixelPath& path,
                            const KernelSampler& sampler, std::size_t largest) {
  const auto values =
      static_cast<std::size_t>(sampler.layout.slice_pitch * sampler.layout.size.s[2]);
  const bool wide = std::max(values, largest) > std::numeric_limits<cl_int>::max() ||
                    runtime.GetTuning().wide_index != 0;
  return path.Options(runtime)
      .Define("OFFSET", wide ? "long" : "int")
      .Define("BLEND_X", sampler.blend.s[0]);
}

KernelDisplacedMap MakeDisplacedMap(const Grid& from, const Grid& to,
                                    const Eigen::Affine3d& linear) {
  const Eigen::Affine3d to_index = IndexToPoint(to).inverse() * linear;
  return {ToKernelMatrix(Matrix34((to_index * IndexToPoint(from)).affine())),
          ToKernelMatrix(Eigen::Matrix3d(to_index.linear()))};
}

KernelDisplacedMap FollowedBy(const Grid& grid, const Eigen::Affine3d& linear) {
  const Eigen::Affine3d to_point = IndexToPoint(grid);
  return {ToKernelMatrix(Matrix34((linear * to_point).affine() - to_point.affine())),
          ToKernelMatrix(Eigen::Matrix3d(linear.linear()))};
}

KernelMatrix ToVoxels(const Grid& grid) {
  return ToKernelMatrix(Eigen::Matrix3d(IndexToPoint(grid).linear().inverse()));
}

}  // namespace voxcl
