#include "registration/demons_plan.h"

#include <algorithm>

#include "core/require.h"
#include "filter/gaussian.h"

namespace voxcl {
namespace {

constexpr double kClassicStep = 0.5;

Smoothing SmoothingFor(const Vector3& sigma, const DemonsSettings& settings,
                       std::size_t dimension) {
  Smoothing smoothing;
  for (std::size_t axis = 0; axis < dimension; ++axis) {
    smoothing.taps[axis] =
        DiscreteGaussian(sigma[axis], settings.kernel_error, settings.kernel_radius);
  }
  return smoothing;
}

}  // namespace

DemonsPlan::DemonsPlan(const DemonsSettings& settings, std::size_t dimension)
    : settings(settings),
      gradient(settings.gradient.value_or(IsClassic() ? DemonsGradient::kFixed
                                                      : DemonsGradient::kSymmetric)),
      field(SmoothingFor(settings.field_sigma, settings, dimension)),
      update(SmoothingFor(settings.update_sigma, settings, dimension)) {
  Require(!IsClassic() || gradient == DemonsGradient::kFixed ||
              gradient == DemonsGradient::kMappedMoving,
          "the classic variant follows the fixed or the mapped moving gradient only");
  Require(!IsClassic() || settings.max_step == kClassicStep,
          "the classic variant's step is always {}; choose another variant to set it",
          kClassicStep);
  Require(Composes() || !settings.first_order,
          "only the diffeomorphic variant has a first-order exponential");
  Require(settings.max_step >= 0 && std::isfinite(settings.max_step),
          "the step length is {}, but must be finite and 0 (no limit) or more", settings.max_step);
  Require(settings.intensity_threshold >= 0, "the intensity threshold is {}, but must be 0 or more",
          settings.intensity_threshold);
}

KernelProblem DescribeGrids(const Grid& fixed, const Grid& moving) {
  const Eigen::Vector3d spacing = ToEigen(moving.spacing);
  Matrix34 probes;
  probes << (IndexToPoint(moving).linear().inverse() * (spacing / 2).asDiagonal()).transpose(),
      spacing.cwiseInverse();
  return {PlanesOf(fixed), MakeSampler({moving}), MakeDisplacedMap(fixed, moving),
          ToGradient(fixed), ToKernelMatrix(probes)};
}

// With this normaliser, no force is longer than the step times the RMS spacing.
void ApplyPlan(const DemonsPlan& plan, const Grid& fixed, KernelProblem& problem) {
  const Eigen::Array3d squared = ToEigen(fixed.spacing).array().square();
  const double mean_squared_spacing =
      fixed.dimension == 3 ? squared.mean() : squared.head<2>().mean();
  const double step = plan.settings.max_step;
  problem.inverse_normaliser =
      static_cast<cl_float>(step > 0 ? 1 / (4 * step * step * mean_squared_spacing) : 0);
  problem.least_difference = static_cast<cl_float>(plan.settings.intensity_threshold);
}

}  // namespace voxcl
