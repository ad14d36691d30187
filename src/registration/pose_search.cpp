#include "registration/pose_search.h"

#include <algorithm>
#include <cmath>

#include "core/kernel_sources.h"

namespace voxcl {
namespace {

constexpr double kSearchSide = 12;
constexpr double kShiftStep = 1.25;  // Voxels.
constexpr double kMostShifts = 20000;
constexpr double kTurnStep = 20;  // Degrees.
constexpr std::size_t kPoses = 2;
constexpr double kDistinct = 3;  // Voxels.

struct Side {
  Grid grid;
  cl_mem values;
};

/// None, and one step either way about each axis; two in 2D, where there is one axis.
std::vector<Eigen::Matrix3d> Turns(std::size_t dimension) {
  std::vector<Eigen::Matrix3d> turns{Eigen::Matrix3d::Identity()};
  for (const double degrees : {kTurnStep, -kTurnStep}) {
    turns.push_back(Turn(2, degrees));
    if (dimension == 2) {
      turns.push_back(Turn(2, 2 * degrees));
    } else {
      turns.insert(turns.end(), {Turn(0, degrees), Turn(1, degrees)});
    }
  }
  return turns;
}

/// Continuous indices that cover the grid, its centre among them.
std::vector<cl_float4> Shifts(const Grid& grid, double voxel) {
  const Eigen::Array3d half = CentreIndex(grid);
  Eigen::Array3d step = kShiftStep * voxel / ToEigen(grid.spacing).array();
  const auto reach = [&] { return ((half + 0.5) / step).floor().eval(); };
  if (grid.dimension == 2) step.z() = 1;
  while ((2 * reach() + 1).prod() > kMostShifts) step *= kShiftStep;
  const Eigen::Array3i last = reach().cast<int>();
  std::vector<cl_float4> shifts;
  for (int z = -last.z(); z <= last.z(); ++z) {
    for (int y = -last.y(); y <= last.y(); ++y) {
      for (int x = -last.x(); x <= last.x(); ++x) {
        Eigen::Map<Eigen::Array3f>(shifts.emplace_back().s) =
            (half + step * Eigen::Array3d(x, y, z)).cast<float>();
      }
    }
  }
  return shifts;
}

Side Edges(const LevelKernels& kernels, const Side& image, const Buffer& edges) {
  Sweep(kernels.GetRuntime(), PoseSearchKernels::GetOpenCLSource(), kernels.Options(),
        "EdgeStrength", image.grid.size, image.values, PlanesOf(image.grid), ToGradient(image.grid),
        edges);
  return {image.grid, edges.Memory()};
}

/// The best poses, from points of `small` to points of `large`.
std::vector<Eigen::Affine3d> BestPoses(const LevelKernels& kernels, const Side& small,
                                       const Side& large) {
  Runtime& runtime = kernels.GetRuntime();
  const Eigen::Affine3d large_to_point = IndexToPoint(large.grid);
  const Eigen::Translation3d from_centre(-CentredIndexToPoint(small.grid).translation());
  const std::vector<Eigen::Matrix3d> turns = Turns(small.grid.dimension);
  const std::vector<cl_float4> shifts = Shifts(large.grid, kernels.Voxel());
  std::vector<KernelMatrix> maps(turns.size());
  std::ranges::transform(turns, maps.begin(), [&](const Eigen::Matrix3d& turn) {
    return ToKernelMatrix(Matrix34(large_to_point.linear().inverse() * turn *
                                   (from_centre * IndexToPoint(small.grid)).affine()));
  });
  const std::size_t count = turns.size() * shifts.size();
  const Buffer on_device = runtime.Allocate(count * sizeof(cl_float), "the scores of poses");
  Kernel(runtime, PoseSearchKernels::GetOpenCLSource(),
         BuildOptions(kernels.Options()).Only("ScorePoses"), "ScorePoses", {32, 1, 1})
      .Launch({shifts.size(), turns.size(), 1}, small.values, PlanesOf(small.grid), large.values,
              MakeSampler({large.grid}), runtime.Allocate(maps, "turns"),
              runtime.Allocate(shifts, "shifts"), Int(shifts.size()), on_device);
  std::vector<float> scores = runtime.Read<float>(on_device.Memory(), count);

  const auto centre = [&](std::size_t pose) -> Eigen::Vector3d {
    return large_to_point *
           Eigen::Map<const Eigen::Vector3f>(shifts[pose % shifts.size()].s).cast<double>();
  };
  std::vector<Eigen::Affine3d> poses;
  while (poses.size() < kPoses) {
    const std::size_t best = std::ranges::max_element(scores) - scores.begin();
    if (scores[best] <= 0) break;
    poses.push_back(Eigen::Translation3d(centre(best)) *
                    Eigen::Affine3d(turns[best / shifts.size()]) * from_centre);
    for (std::size_t pose = 0; pose < count; ++pose) {
      if ((centre(pose) - centre(best)).norm() < kDistinct * kernels.Voxel()) scores[pose] = 0;
    }
  }
  return poses;
}

}  // namespace

std::vector<Eigen::Affine3d> SearchPoses(PairMatcher& matcher, const ImagePair& images) {
  matcher.SetLevel(images.LevelOfSide(kSearchSide), Metric::kLocalCorrelation);
  const LevelKernels& kernels = matcher.Kernels();
  std::vector<Eigen::Affine3d> poses;
  const auto search = [&](const Side& fixed, const Side& moving) {
    const bool reverse = fixed.grid.VoxelCount() > moving.grid.VoxelCount();
    for (const Eigen::Affine3d& pose :
         BestPoses(kernels, reverse ? moving : fixed, reverse ? fixed : moving)) {
      poses.push_back(reverse ? pose.inverse() : pose);
    }
  };
  const Side fixed{matcher.GetGrid(), matcher.Pair().Memory()};
  const Side moving{kernels.MovingGrid(), matcher.Moving().Memory()};
  search(fixed, moving);
  search(Edges(kernels, fixed, matcher.Spare()), Edges(kernels, moving, matcher.Force()));
  return poses;
}

}  // namespace voxcl
