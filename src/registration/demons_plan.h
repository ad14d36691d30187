#pragma once

#include <voxcl/demons_solver.h>

#include <array>

#include "filter/convolve.h"
#include "resample/sampler.h"

namespace voxcl {

// What the demons kernels are told, from the grids and the settings.

/// MARGIN of kernels/registration/demons.cl.
inline constexpr std::size_t kDemonsMargin = 32;

/// Mirrors Planes in kernels/registration/demons_field.cl.
struct KernelPlanes {
  KernelLayout layout;
  cl_long component_pitch;
};

/// Mirrors Problem in kernels/registration/demons_force.cl.
struct KernelProblem {
  KernelPlanes planes;
  KernelSampler moving;
  KernelDisplacedMap to_moving;
  KernelMatrix to_gradient;
  KernelMatrix probes;
  cl_float inverse_normaliser;
  cl_float least_difference;
};

/// A Gaussian for each axis.
struct Smoothing {
  /// The widest that DemonsIteration takes.
  static constexpr std::size_t kLargestFusedRadius = 7;

  std::array<Taps, 3> taps{Taps{1}, Taps{1}, Taps{1}};

  [[nodiscard]] std::size_t Radius() const;
  [[nodiscard]] std::array<cl_float8, 3> ForKernel() const;
};

/// Checked settings, in the form that an iteration needs.
struct DemonsPlan {
  DemonsPlan(const DemonsSettings& settings, std::size_t dimension);

  DemonsSettings settings;
  DemonsGradient gradient;
  Smoothing field;
  Smoothing update;

  [[nodiscard]] bool IsClassic() const { return settings.variant == DemonsVariant::kClassic; }
  [[nodiscard]] bool Composes() const { return settings.variant == DemonsVariant::kDiffeomorphic; }
  [[nodiscard]] bool KeepsUpdateApart() const { return Composes() || update.Radius() > 0; }
};

KernelProblem DescribeGrids(const Grid& fixed, const Grid& moving);

/// Fills in what depends on the settings.
void ApplyPlan(const DemonsPlan& plan, const Grid& fixed, KernelProblem& problem);

}  // namespace voxcl
