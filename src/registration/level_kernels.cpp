#include "registration/level_kernels.h"

#include <voxcl/registration.h>

#include <algorithm>
#include <cmath>

#include "filter/gaussian.h"

namespace voxcl {

LevelKernels::LevelKernels(Runtime& runtime, std::size_t dimension, std::size_t values)
    : runtime_(runtime), options_(PlaneOptions(runtime, dimension, values)), tallies_(runtime) {}

void LevelKernels::SetLevel(const Grid& fixed, const Grid& moving, double voxel) {
  voxel_ = voxel;
  grid_ = fixed;
  moving_grid_ = moving;
  level_ = {PlanesOf(fixed),          MakeSampler({moving}), {},
            ToGradient(fixed),        ToVoxels(fixed),       {},
            static_cast<float>(voxel)};
  Eigen::Map<Eigen::Array3f>(level_.per_area.s) =
      ToEigen(fixed.spacing).array().square().inverse().cast<float>();
  SetLinear(linear_);
}

void LevelKernels::SetLinear(const Eigen::Affine3d& linear) {
  linear_ = linear;
  level_.to_moving = MakeDisplacedMap(grid_, moving_grid_, linear);
}

// The sigma is physical, except that thick slices keep some of their neighbours in reach.
Smoothing LevelKernels::Gaussian(double sigma) const {
  constexpr double kThickShare = 0.6;
  Smoothing smoothing;
  for (std::size_t axis = 0; axis < grid_.dimension; ++axis) {
    smoothing.taps[axis] =
        CompactGaussian(sigma * std::clamp(voxel_ / grid_.spacing[axis], kThickShare, 1.0));
  }
  return smoothing;
}

Kernel& LevelKernels::Cached(const char* name) {
  if (const auto found = sweeps_.find(name); found != sweeps_.end()) return found->second;
  BuildOptions options = options_;
  options.Define("PASS", static_cast<int>(Pass::kNone)).Only(name);
  return sweeps_
      .try_emplace(name, runtime_, Registration::GetOpenCLSource(), options, name,
                   SweepGroup(runtime_.GetTuning()))
      .first->second;
}

Kernel& LevelKernels::Cached(Pass pass, std::size_t radius) {
  const std::pair key{pass, radius};
  if (const auto found = passes_.find(key); found != passes_.end()) return found->second;
  BuildOptions options = options_;
  options.Define("PASS", static_cast<int>(pass)).Only(kSmoothingPass);
  return passes_
      .emplace(key, SmoothingKernel(runtime_, Registration::GetOpenCLSource(), options, radius))
      .first->second;
}

}  // namespace voxcl
