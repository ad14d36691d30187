#include "registration/deformation.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace voxcl {
namespace {

// Lengths and sigmas are in voxels of the level.

constexpr double kRoughSigma = 0.95;  // Applied twice, to take the steps out of the rough field.
constexpr double kSeamSigma = 0.5;    // After borrowing, and at the end.
constexpr double kOfferSigma = 1.9;   // The region over which an offer must do better.
constexpr std::array<double, 4> kOfferDistances{2.5, 5, 10, 20};

constexpr double kElasticWeight = 2;
constexpr double kSofteningPerOctave = 0.7;
constexpr double kForceSigma = 1.6;

constexpr double kStepLength = 0.25;
constexpr double kWeakForce = 0.2;
constexpr double kMomentumKept = 0.75;
constexpr double kSquareKept = 0.98;
constexpr std::size_t kSlowingSteps = 4;  // The last ones shrink, so that the field settles.
constexpr std::size_t kStepsPerCheck = 10;
constexpr double kRestingStep = 0.005;

/// Mirrors Stepping in kernels/registration/register_step.cl.
struct Stepping {
  KernelSampler field;
  cl_float momentum_kept;
  cl_float square_kept;
  cl_float length;
  cl_float square_correction;
  cl_float weak_force;
};

/// For the step numbered `step` of `steps`, from 1.
Stepping SteppingFor(const Grid& grid, double voxel, std::size_t step, std::size_t steps) {
  const double pace = std::min(1.0, static_cast<double>(steps + 1 - step) / kSlowingSteps);
  return {MakeSampler({grid}),
          kMomentumKept,
          static_cast<float>(kSquareKept),
          static_cast<float>(kStepLength * voxel * pace),
          static_cast<float>(1 / (1 - std::pow(kSquareKept, step))),
          static_cast<float>(kWeakForce)};
}

}  // namespace

Deformation::Deformation(PairMatcher& matcher, const WorkingField& rough, double stiffness)
    : matcher_(matcher),
      kernels_(matcher.Kernels()),
      stiffness_(stiffness),
      field_{matcher.AllocateSpare("the displacement field"), {}},
      means_(matcher.AllocatePlanes(matcher.GetGrid().dimension + 1, "the field's momentum")),
      stress_(matcher.AllocatePlanes(2, "the field's stress")) {
  Resample(rough);
  Smooth(field_.planes, kRoughSigma);
  Smooth(field_.planes, kRoughSigma);
}

void Deformation::Resample(const WorkingField& from) {
  from.Resample(kernels_.GetRuntime(), kernels_.Options(), matcher_.GetGrid(), matcher_.Spare());
  std::swap(field_.planes, matcher_.Spare());
  field_.grid = matcher_.GetGrid();
}

void Deformation::Smooth(const Buffer& from, double sigma) {
  kernels_.Smooth(Pass::kPlain, kernels_.Gaussian(sigma), from, matcher_.Spare());
  std::swap(field_.planes, matcher_.Spare());
}

const WorkingField& Deformation::Finish() {
  Smooth(field_.planes, kSeamSigma);
  matcher_.Warp(field_.planes);
  return field_;
}

void Deformation::Follow() { Resample(field_); }

// Whatever the metric, offers are judged by MIND, whose small patches place a seam most sharply.
void Deformation::Borrow() {
  const Metric metric = matcher_.GetMetric();
  matcher_.SetLevel(matcher_.Voxel(), Metric::kMind);
  const Grid& grid = field_.grid;
  const Smoothing region = kernels_.Gaussian(kOfferSigma);
  matcher_.Warp(field_.planes);
  matcher_.ScoreDescriptors(stress_, 0);
  cl_int first = 1;
  for (const double distance : kOfferDistances) {
    for (std::size_t side = 0; side < 2 * grid.dimension; ++side) {
      const std::size_t axis = side / 2;
      const double voxels = std::round(distance * matcher_.Voxel() / grid.spacing[axis]);
      cl_int4 reach{};
      reach.s[axis] = (side % 2 == 0 ? -1 : 1) *
                      static_cast<cl_int>(std::min<double>(voxels, Int(grid.size[axis])));
      matcher_.Warp(field_.planes, reach);
      matcher_.ScoreDescriptors(stress_, 1);
      kernels_.Smooth(Pass::kBorrow, region, stress_, field_.planes, reach, std::exchange(first, 0),
                      means_);
    }
  }
  Smooth(means_, kSeamSigma);
  matcher_.SetLevel(matcher_.Voxel(), metric);
}

void Deformation::Improve(std::size_t iterations, double octave,
                          const std::function<void(std::size_t)>& report) {
  const Grid& grid = field_.grid;
  const double voxel = matcher_.Voxel();
  const auto weight =
      static_cast<float>(stiffness_ * kElasticWeight * std::pow(kSofteningPerOctave, octave));
  const Smoothing fluid = kernels_.Gaussian(kForceSigma);
  kernels_.GetRuntime().FillWithZeros(
      means_.Memory(), PlaneBytes((grid.dimension + 1) * PlanesOf(grid).component_pitch));
  matcher_.Warp(field_.planes);
  for (std::size_t step = 1; step <= iterations; ++step) {
    kernels_.Sweep("FindStress", matcher_.Pair(), field_.planes, weight, stress_);
    matcher_.FindForce(field_.planes, stress_);
    kernels_.Smooth(Pass::kStep, fluid, matcher_.Force(),
                    SteppingFor(grid, voxel, step, iterations), matcher_.Moving(), field_.planes,
                    means_, matcher_.Spare(), matcher_.Pair(), KeepTallies{});
    std::swap(field_.planes, matcher_.Spare());
    if (step % kStepsPerCheck != 0 || step == iterations) continue;
    if (std::sqrt(kernels_.ReadTallies()[0].largest) < kRestingStep * voxel) return;
    report(step);
  }
}

}  // namespace voxcl
