#include "registration/pyramid.h"

#include <voxcl/demons.h>
#include <voxcl/resampler.h>

#include <algorithm>
#include <utility>

#include "core/require.h"
#include "filter/gaussian.h"

namespace voxcl {
namespace {

// ITK's.
constexpr double kKernelError = 0.1;
constexpr std::size_t kKernelRadius = 32;

Grid ShrunkGrid(const Grid& grid, const Size3& factors) {
  Size3 size{};
  Vector3 lengths{};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    size[axis] = grid.size[axis] / factors[axis];
    lengths[axis] = static_cast<double>(factors[axis]);
  }
  return Coarsened(grid, size, lengths);
}

DeviceImage Blur(const DeviceImage& image, const Size3& factors) {
  const Device& device = image.GetDevice();
  DeviceImage newest(device, ImageFormat{image.GetGrid()});
  DeviceImage other(device, newest.Format());
  for (std::size_t axis = 0; axis < image.GetGrid().dimension; ++axis) {
    std::swap(newest, other);
    Convolve(device.GetRuntime(), axis == 0 ? image : other, newest, axis,
             DiscreteGaussian(static_cast<double>(factors[axis]) / 2, kKernelError, kKernelRadius),
             Boundary::kRepeat);
  }
  return newest;
}

}  // namespace

Grid Coarsened(const Grid& grid, const Size3& size, const Vector3& factors) {
  Grid coarse = grid;
  Vector3 first_centre{};
  for (std::size_t axis = 0; axis < grid.dimension; ++axis) {
    coarse.size[axis] = size[axis];
    coarse.spacing[axis] *= factors[axis];
    first_centre[axis] = (factors[axis] - 1) / 2;
  }
  coarse.origin = grid.PointAt(first_centre);
  return coarse;
}

std::vector<PyramidLevel> HalvingPyramid(const std::vector<std::size_t>& iterations) {
  constexpr std::size_t kMostLevels = 10;
  Require(iterations.size() <= kMostLevels, "a pyramid has at most {} levels, not {}", kMostLevels,
          iterations.size());
  std::vector<PyramidLevel> levels;
  for (const std::size_t count : iterations) {
    const std::size_t factor = std::size_t{1} << (iterations.size() - levels.size() - 1);
    levels.push_back({{factor, factor, factor}, count});
  }
  return levels;
}

DeviceImage Shrink(const DeviceImage& image, Size3 factors) {
  const Grid& grid = image.GetGrid();
  for (std::size_t axis = 0; axis < 3; ++axis)
    factors[axis] = std::min(factors[axis], grid.size[axis]);
  DeviceImage blurred = Blur(image, factors);
  if (factors == Size3{1, 1, 1}) return blurred;
  return Resampler(image.GetDevice()).Run(blurred, {}, ShrunkGrid(grid, factors));
}

}  // namespace voxcl
