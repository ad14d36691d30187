#pragma once

#include <map>
#include <string>
#include <utility>

#include "registration/levels.h"
#include "registration/smoothing_pass.h"
#include "registration/tallies.h"

namespace voxcl {

/// PASS of kernels/registration/register.cl.
enum class Pass { kNone, kFit, kScore, kForce, kPlain, kStep, kBorrow };

/// As an argument of a kernel, room for this many tallies from each work-item.
struct KeepTallies {
  std::size_t count = 1;
};

/// Builds the kernels of that file, and launches them over one level.
class LevelKernels {
 public:
  /// No buffer holds more than `values` floats.
  LevelKernels(Runtime& runtime, std::size_t dimension, std::size_t values);

  void SetLevel(const Grid& fixed, const Grid& moving, double voxel);
  void SetLinear(const Eigen::Affine3d& linear);

  /// A Gaussian whose sigma, at most 2, is a number of the level's voxels.
  [[nodiscard]] Smoothing Gaussian(double sigma) const;

  /// These put the level before the arguments.
  template <class... Arguments>
  void Sweep(const char* name, const Arguments&... arguments) {
    Launch(Cached(name), SweepItems(runtime_.GetTuning(), grid_.size), arguments...);
  }
  template <class... Arguments>
  void Smooth(Pass pass, const Smoothing& smoothing, const Arguments&... arguments) {
    Launch(Cached(pass, smoothing.Radius()), SmoothingItems(runtime_, grid_.size), arguments...,
           smoothing.ForKernel());
    StayInterruptible(runtime_, grid_.VoxelCount() * kSmoothingSteps);
  }

  /// Waits for the totals of the last launch that kept any.
  std::vector<Tally> ReadTallies() { return tallies_.Read(); }

  [[nodiscard]] Runtime& GetRuntime() const { return runtime_; }
  [[nodiscard]] const BuildOptions& Options() const { return options_; }
  [[nodiscard]] const Grid& GetGrid() const { return grid_; }
  [[nodiscard]] const Grid& MovingGrid() const { return moving_grid_; }
  [[nodiscard]] double Voxel() const { return voxel_; }

 private:
  /// Mirrors Level in register.cl.
  struct KernelLevel {
    KernelPlanes planes;
    KernelSampler moving;
    KernelDisplacedMap to_moving;
    KernelMatrix to_gradient;
    KernelMatrix to_voxels;
    cl_float4 per_area;
    cl_float voxel;
  };

  Kernel& Cached(const char* name);
  Kernel& Cached(Pass pass, std::size_t radius);

  template <class... Arguments>
  void Launch(Kernel& kernel, const Size3& items, const Arguments&... arguments) {
    const auto bound = [&](const auto& argument) -> decltype(auto) {
      if constexpr (std::is_same_v<decltype(argument), const KeepTallies&>) {
        return tallies_.For(kernel, items, argument.count);
      } else {
        return argument;
      }
    };
    kernel.Launch(items, level_, bound(arguments)...);
  }

  Runtime& runtime_;
  BuildOptions options_;
  std::map<std::string, Kernel> sweeps_;
  std::map<std::pair<Pass, std::size_t>, Kernel> passes_;
  Tallies tallies_;

  double voxel_ = 0;
  Grid grid_;
  Grid moving_grid_;
  Eigen::Affine3d linear_ = Eigen::Affine3d::Identity();
  KernelLevel level_{};
};

}  // namespace voxcl
