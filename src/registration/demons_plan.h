#pragma once

#include <voxcl/demons_solver.h>

#include <array>

#include "registration/planes.h"
#include "registration/smoothing_pass.h"

namespace voxcl {

// What the demons kernels are told, from the grids and the settings.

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
