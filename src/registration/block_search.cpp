#include "registration/block_search.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/kernel_sources.h"
#include "registration/pyramid.h"

namespace voxcl {
namespace {

// Of kernels/registration/block_search.cl.
constexpr std::size_t kBlock = 3;
constexpr std::size_t kPool = 2;
constexpr std::size_t kFeatures = 6;

constexpr double kSide = 58;
constexpr double kLargestShare = 0.25;  // Of the fixed image's voxels.
constexpr double kReach = 0.18;         // Of the image's side: over 30 mm for a liver or a lung.

// Costs grow as the square of the voxels, of which a small moving image would otherwise ask many.
constexpr double kMostVoxels = 250000;
constexpr double kMostPixels = 20000;

// Neighbours' agreement, in units of lost correlation: what they pay for each label by which they
// differ, and at most, and how much they count beside a block's own match.
constexpr double kSlope = 0.6;
constexpr float kLargestJumpCost = 1.4F;
constexpr float kTrust = 2.8F;
constexpr int kRounds = 8;

struct KernelSearch {
  cl_int4 voxels;
  cl_int4 blocks;
  cl_int4 reach;
  cl_int block_pitch;
};

Grid BlockGrid(const Grid& grid) {
  const auto along = [&](std::size_t axis) { return DivideUp(grid.size[axis], kBlock); };
  // Look-ups need two along x.
  return Coarsened(grid, {std::max<std::size_t>(along(0), 2), along(1), along(2)},
                   {kBlock, kBlock, kBlock});
}

/// The blocks of a level, and the shifts along each axis that are tried for them.
struct SearchShape {
  SearchShape(const Grid& grid, double voxel) : grid(grid), blocks(BlockGrid(grid)), voxel(voxel) {
    const double side = std::pow(grid.VoxelCount(), 1.0 / static_cast<double>(grid.dimension));
    for (std::size_t axis = 0; axis < grid.dimension; ++axis) {
      const double reach = kReach * side / Stretch(axis);
      labels[axis] = 1 + std::min<std::size_t>(std::lround(reach), grid.size[axis] / 2);
    }
  }

  [[nodiscard]] double Stretch(std::size_t axis) const {
    return std::max(1.0, grid.spacing[axis] / voxel);
  }
  [[nodiscard]] std::size_t LabelCount() const { return labels[0] * labels[1] * labels[2]; }
  [[nodiscard]] std::size_t CostBytes() const {
    return LabelCount() * PlanesOf(blocks).component_pitch * sizeof(cl_ushort);
  }
  [[nodiscard]] Size3 FeatureSize() const {
    return {blocks.size[0] + (2 * (labels[0] - 1) + kPool) / kBlock + 1, grid.size[1] * kBlock,
            grid.size[2]};
  }
  [[nodiscard]] std::size_t FeatureBytes() const {
    return PlaneBytes(kFeatures * Grid{FeatureSize()}.VoxelCount());
  }

  Grid grid;
  Grid blocks;
  double voxel;
  Size3 labels{1, 1, 1};
};

class BlockSearch : SearchShape {
 public:
  explicit BlockSearch(PairMatcher& matcher)
      : SearchShape(matcher.GetGrid(), matcher.Voxel()),
        matcher_(matcher),
        runtime_(matcher.Kernels().GetRuntime()),
        search_{LayoutOf({grid}).size,
                LayoutOf({blocks}).size,
                {{Int(labels[0] - 1), Int(labels[1] - 1), Int(labels[2] - 1), 0}},
                Int(PlanesOf(blocks).component_pitch)} {}

  WorkingField Run() {
    const Buffer costs = Costs();
    Buffer beliefs = Volume();
    Buffer messages = Volume();
    const Buffer lowest = runtime_.Allocate(search_.block_pitch * sizeof(cl_int), kPurpose);
    WorkingField field{
        runtime_.Allocate(PlaneBytes(std::size_t{3} * search_.block_pitch), kPurpose), blocks};
    for (int round = 0;; ++round) {
      OverBlocks("Believe", labels[1] * labels[2], costs, round == 0 ? nullptr : messages.Memory(),
                 kTrust, beliefs);
      OverBlocks("ChooseLabels", 1, costs, beliefs,
                 ToKernelMatrix(Eigen::Matrix3d(IndexToPoint(grid).linear())), PlanesOf(blocks),
                 lowest, field.planes);
      if (round >= kRounds) return field;
      Spread(beliefs, lowest);
      std::swap(beliefs, messages);
    }
  }

 private:
  static constexpr const char* kPurpose = "the search for large motion";

  [[nodiscard]] Buffer Volume() const { return runtime_.Allocate(CostBytes(), kPurpose); }

  [[nodiscard]] Kernel Build(const char* name, const Size3& group) const {
    return {runtime_, BlockSearchKernels::GetOpenCLSource(),
            BuildOptions(matcher_.Kernels().Options()).Only(name), name, group};
  }

  template <class... Arguments>
  void OverBlocks(const char* name, std::size_t lines, const Arguments&... arguments) {
    const Tuning& tuning = runtime_.GetTuning();
    Build(name, {tuning.gpu_style ? 128U : 16U, 1, 1})
        .Launch({search_.block_pitch / tuning.lanes, lines, 1}, search_, arguments...);
  }

  Buffer Features(cl_int plane, const Buffer& words) {
    Buffer features = runtime_.Allocate(FeatureBytes(), kPurpose);
    Sweep(runtime_, BlockSearchKernels::GetOpenCLSource(), matcher_.Kernels().Options(),
          "DealFeatures", FeatureSize(), search_, PlanesOf(grid), matcher_.Pair(), plane, words,
          features);
    return features;
  }

  Buffer Costs() {
    matcher_.Warp();
    const Buffer fixed = Features(0, matcher_.FixedDescriptors());
    const Buffer warped = Features(1, matcher_.DescribeWarped());
    Buffer costs = Volume();
    const Tuning& tuning = runtime_.GetTuning();
    Build("CostLabels", tuning.gpu_style ? Size3{8, 16, 1} : Size3{1, 16, 1})
        .Launch(RowItems(tuning, {blocks.size[0], blocks.size[1] * blocks.size[2], LabelCount()}),
                search_, fixed, warped, costs);
    return costs;
  }

  void Spread(const Buffer& beliefs, const Buffer& lowest) {
    std::size_t pitch = 1;
    for (std::size_t axis = 0; axis < grid.dimension; ++axis) {
      OverBlocks("SpreadBeliefs", LabelCount() / labels[axis], Int(labels[axis]), Int(pitch),
                 axis == 0 ? lowest.Memory() : nullptr, static_cast<float>(kSlope * Stretch(axis)),
                 kLargestJumpCost, beliefs);
      pitch *= labels[axis];
    }
  }

  PairMatcher& matcher_;
  Runtime& runtime_;
  KernelSearch search_;
};

}  // namespace

double BlockLevel(const GridPair& grids) {
  const auto voxels = static_cast<double>(LevelGrid(grids.fixed, grids.Finest()).VoxelCount());
  const double most =
      std::min(kLargestShare * voxels, grids.fixed.dimension == 3 ? kMostVoxels : kMostPixels);
  return std::max(grids.LevelOfSide(kSide), LevelWith(grids.fixed, most));
}

// The features are gone before the beliefs and the messages join the costs.
Demand SearchDemand(const GridPair& grids) {
  const double voxel = BlockLevel(grids);
  const SearchShape shape(LevelGrid(grids.fixed, voxel), voxel);
  return Demand::Buffers(shape.CostBytes()) +
         Demand::Buffers(std::max(shape.FeatureBytes(), shape.CostBytes()), 2);
}

WorkingField SearchBlocks(PairMatcher& matcher) { return BlockSearch(matcher).Run(); }

}  // namespace voxcl
