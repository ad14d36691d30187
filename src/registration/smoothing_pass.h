#pragma once

#include <array>

#include "core/kernel.h"
#include "filter/convolve.h"

namespace voxcl {

// The host's side of kernels/registration/smoothing.cl.

inline constexpr const char* kSmoothingPass = "SmoothingPass";

/// A Gaussian for each axis.
struct Smoothing {
  /// The widest that SmoothingPass takes.
  static constexpr std::size_t kLargestFusedRadius = 7;

  std::array<Taps, 3> taps{Taps{1}, Taps{1}, Taps{1}};

  [[nodiscard]] std::size_t Radius() const;
  [[nodiscard]] std::array<cl_float8, 3> ForKernel() const;
};

/// Builds the pass of a program that includes smoothing.cl.
Kernel SmoothingKernel(Runtime& runtime, const char* source, BuildOptions options,
                       std::size_t radius);

/// The work for one voxel, in the units of launch_steps.
inline constexpr std::size_t kSmoothingSteps = 16;

/// The work-items with which the pass covers `size` voxels.
Size3 SmoothingItems(const Runtime& runtime, const Size3& size);

}  // namespace voxcl
