#include "registration/levels.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/kernel_sources.h"
#include "filter/convolve.h"
#include "registration/pyramid.h"

namespace voxcl {
namespace {

// Resampling to nearly the same voxels would only blur them.
constexpr double kLeastShrink = 1.15;

// The sigma of the blur, in voxels of the level. More would lose the vessels and ribs by which
// sliding organs are told apart.
constexpr double kBlur = 0.35;

// Outliers are cut off this many spans from the centre.
constexpr float kIntensityLimit = 4;

/// Mirrors Shrinking in kernels/registration/levels.cl.
struct Shrinking {
  cl_int axis;
  cl_float first;
  cl_float step;
  cl_float falloff = 0;
  cl_int reach = 0;
  cl_float lowest = std::numeric_limits<float>::lowest();
  cl_float highest = std::numeric_limits<float>::max();
  cl_float gain = 1;
  cl_float offset = 0;
  cl_float limit = kIntensityLimit;
};

Shrinking AlongAxis(std::size_t axis, const Grid& from, const Grid& to) {
  constexpr double kReachInSigmas = 2.5;
  const double step = to.spacing[axis] / from.spacing[axis];
  Shrinking shrinking{Int(axis), static_cast<float>((step - 1) / 2), static_cast<float>(step)};
  if (step <= 1) return shrinking;
  // No less than half a voxel, or the weights would not interpolate.
  const double sigma = std::max(0.5, kBlur * std::sqrt(step * step - 1));
  shrinking.falloff = static_cast<float>(-0.5 / (sigma * sigma));
  shrinking.reach = static_cast<cl_int>(std::ceil(kReachInSigmas * sigma));
  return shrinking;
}

}  // namespace

Grid LevelGrid(const Grid& grid, double voxel) {
  Size3 counts{};
  Vector3 factors{};
  for (std::size_t axis = 0; axis < grid.dimension; ++axis) {
    const auto size = static_cast<double>(grid.size[axis]);
    double count = std::clamp(std::round(size * grid.spacing[axis] / voxel), 1.0, size);
    if (count > size / kLeastShrink) count = size;
    if (axis == 0) count = std::max(count, 2.0);
    counts[axis] = static_cast<std::size_t>(count);
    factors[axis] = size / count;
  }
  return Coarsened(grid, counts, factors);
}

double LevelWith(const Grid& grid, double count) {
  constexpr double kGrowth = 1.02;
  const double longest = BoundsOf(grid).sizes().maxCoeff() / 2;
  double voxel = grid.SmallestSpacing();
  while (voxel < longest && count < static_cast<double>(LevelGrid(grid, voxel).VoxelCount())) {
    voxel *= kGrowth;
  }
  return voxel;
}

BuildOptions PlaneOptions(const Runtime& runtime, std::size_t dimension, std::size_t values) {
  return SamplerOptions(runtime, {}, MakeSampler({{{2, 1, 1}}}), values)
      .Define("DIMENSION", dimension)
      .Define("MARGIN", kPlaneMargin);
}

std::size_t ScratchValues(const Grid& grid, double voxel) {
  return std::max<std::size_t>(grid.size[0], 2) * grid.size[1] * LevelGrid(grid, voxel).size[2];
}

// The axis along which look-ups are slow comes last, when the least is left.
void LevelSource::Shrink(double voxel, const Buffer& level, const Buffer& scratch,
                         const Buffer& more) const {
  Runtime& runtime = image.GetDevice().GetRuntime();
  const Grid& grid = image.GetGrid();
  const Grid shrunk = GridAt(voxel);
  const std::array<const Buffer*, 3> targets{&level, &more, &scratch};
  ImagePart from = image;
  for (std::size_t axis = grid.dimension; axis-- > 0;) {
    ImagePart to(targets[axis]->Memory(), from.format.Packed(), kPlaneMargin);
    to.format.grid.size[axis] = shrunk.size[axis];
    Shrinking shrinking = AlongAxis(axis, grid, shrunk);
    if (axis + 1 == grid.dimension) {
      shrinking.lowest = lowest;
      shrinking.highest = highest;
      shrinking.gain = static_cast<float>(1 / span);
      shrinking.offset = static_cast<float>(-centre);
    }
    Sweep(runtime, PyramidKernels::GetOpenCLSource(), BuildOptions(runtime), "ShrinkAxis",
          to.format.grid.size, from.memory, Describe(from), shrinking, to.memory, Describe(to));
    from = to;
  }
}

double GridPair::Finest() const {
  return std::max(fixed.SmallestSpacing(), moving.SmallestSpacing());
}

double GridPair::LevelOfSide(double side) const {
  const double count = fixed.dimension == 3 ? side * side * side : 4 * side * side;
  return std::max(Finest(), std::min(LevelWith(fixed, count), LevelWith(moving, count)));
}

}  // namespace voxcl
