#include "registration/pair_matcher.h"

#include <algorithm>

namespace voxcl {
namespace {

constexpr std::size_t kSparePlanes = 3;

// Sigmas in voxels. A window of correlation keeps its physical size on coarser levels, as far as it
// can, so that a strong edge does not reach into the structures beside it.
constexpr double kFinestWindow = 1.6;
constexpr double kLeastWindow = 0.9;
constexpr double kPatch = 0.5;

std::size_t SpareValues(const Grid& fixed, const Grid& moving, double finest) {
  return std::max<std::size_t>({kSparePlanes * PlanesOf(LevelGrid(fixed, finest)).component_pitch,
                                ScratchValues(fixed, finest), ScratchValues(moving, finest)});
}

}  // namespace

Demand PairMatcher::DemandOf(const GridPair& grids, double finest, std::size_t more_spares) {
  const auto& [fixed, moving] = grids;
  return Demand::Buffers(PlaneBytes(2 * LevelGrid(fixed, finest).VoxelCount())) +
         Demand::Buffers(PlaneBytes(LevelGrid(moving, finest).VoxelCount())) +
         Demand::Buffers(PlaneBytes(SpareValues(fixed, moving, finest)), 2 + more_spares);
}

Demand PairMatcher::DescriptorDemand(const GridPair& grids, double level) {
  return Demand::Buffers(PlaneBytes(kSparePlanes * LevelGrid(grids.fixed, level).VoxelCount()), 2);
}

PairMatcher::PairMatcher(const ImagePair& images, double finest)
    : images_(images),
      plane_values_(PlanesOf(images.fixed.GridAt(finest)).component_pitch),
      spare_values_(
          SpareValues(images.fixed.image.GetGrid(), images.moving.image.GetGrid(), finest)),
      kernels_(images.fixed.image.GetDevice().GetRuntime(), images.Dimension(), spare_values_),
      pair_(AllocatePlanes(2, "a level of the fixed image")),
      moving_(kernels_.GetRuntime().Allocate(PlaneBytes(images.moving.GridAt(finest).VoxelCount()),
                                             "a level of the moving image")),
      force_(AllocateSpare("a registration's force")),
      spare_(AllocateSpare("a registration's working space")) {}

Buffer PairMatcher::AllocatePlanes(std::size_t planes, const char* purpose) const {
  return kernels_.GetRuntime().Allocate(PlaneBytes(planes * plane_values_), purpose);
}

Buffer PairMatcher::AllocateSpare(const char* purpose) const {
  return kernels_.GetRuntime().Allocate(PlaneBytes(spare_values_), purpose);
}

void PairMatcher::SetLevel(double voxel, Metric metric) {
  if (voxel != Voxel()) {
    kernels_.SetLevel(images_.fixed.GridAt(voxel), images_.moving.GridAt(voxel), voxel);
    images_.fixed.Shrink(voxel, pair_, spare_, force_);
    images_.moving.Shrink(voxel, moving_, spare_, force_);
  }
  metric_ = metric;
  if (metric != Metric::kMind) {
    window_ = kernels_.Gaussian(std::max(kLeastWindow, kFinestWindow * images_.Finest() / voxel));
    return;
  }
  window_ = kernels_.Gaussian(kPatch);
  const std::size_t values = kSparePlanes * PlanesOf(GetGrid()).component_pitch;
  if (values > word_values_) {
    word_values_ = values;
    fixed_words_ = distances_ = Buffer();
    fixed_words_ =
        kernels_.GetRuntime().Allocate(PlaneBytes(values), "the fixed image's descriptors");
    distances_ =
        kernels_.GetRuntime().Allocate(PlaneBytes(values), "the distances between patches");
  }
  Describe(0, fixed_words_);
}

void PairMatcher::Warp(const Buffer& field, const cl_int4& reach) {
  kernels_.Sweep("Warp", moving_, field, reach, pair_);
}

void PairMatcher::Describe(int plane, const Buffer& words) {
  for (const cl_int rising : {1, 0}) {
    kernels_.Sweep("DiagonalDifferences", pair_, plane, rising, spare_);
    kernels_.Smooth(Pass::kPlain, window_, spare_, rising != 0 ? distances_ : force_);
  }
  kernels_.Sweep("Describe", distances_, force_, words);
}

const Buffer& PairMatcher::DescribeWarped() {
  Describe(1, spare_);
  return spare_;
}

void PairMatcher::FindForce(const Buffer& field, const Buffer& stress) {
  switch (metric_) {
    case Metric::kLocalCorrelation:
      kernels_.Smooth(Pass::kFit, window_, pair_, worth_, spare_);
      return kernels_.Smooth(Pass::kForce, window_, spare_, pair_, field, stress, force_);
    case Metric::kMind:
      return kernels_.Sweep("DescriptorForce", pair_, fixed_words_, DescribeWarped(), field, stress,
                            force_);
    case Metric::kSquaredDifference:
      return kernels_.Sweep("DifferenceForce", pair_, field, stress, force_);
  }
}

void PairMatcher::ScoreDescriptors(const Buffer& merits, int plane) {
  kernels_.Sweep("ScoreDescriptors", pair_, fixed_words_, DescribeWarped(), merits, plane,
                 KeepTallies{});
}

Likeness PairMatcher::Measure() {
  if (metric_ == Metric::kLocalCorrelation)
    kernels_.Smooth(Pass::kScore, window_, pair_, worth_, KeepTallies{});
  if (metric_ == Metric::kMind) ScoreDescriptors(force_, 0);
  if (metric_ == Metric::kSquaredDifference)
    kernels_.Sweep("ScoreDifferences", pair_, KeepTallies{});
  const auto [total, weight, count] = FromEigen(kernels_.ReadTallies()[0].sums);
  const double unit =
      metric_ == Metric::kSquaredDifference ? images_.fixed.span * images_.fixed.span : 1;
  return {weight > 0 ? unit * total / weight : 0, weight,
          count / static_cast<double>(GetGrid().VoxelCount())};
}

Likeness PairMatcher::Measure(const Eigen::Affine3d& linear) {
  SetLinear(linear);
  Warp();
  return Measure();
}

}  // namespace voxcl
