#include <fmt/format.h>
#include <voxcl/field.h>
#include <voxcl/itk/point_file.h>

#include <algorithm>
#include <numeric>

#include "cli/commands.h"
#include "cli/common.h"
#include "cli/inputs.h"
#include "cli/output.h"

namespace voxcl::cli {
namespace {

double Percent(std::size_t count, const Grid& grid) {
  return 100 * static_cast<double>(count) / static_cast<double>(grid.VoxelCount());
}

void NoteMisses(const Image& round_trip) {
  constexpr double kVoxels = 0.1;
  const Grid& grid = round_trip.GetGrid();
  const double limit = kVoxels * grid.SmallestSpacing();
  std::size_t misses = 0;
  for (std::size_t voxel = 0; voxel < grid.VoxelCount(); ++voxel) {
    const float* miss = round_trip.Data<float>() + voxel * grid.dimension;
    misses += std::inner_product(miss, miss + grid.dimension, miss, 0.0) <= limit * limit ? 0 : 1;
  }
  if (misses == 0) return;
  Note(fmt::format(
      "the inverse is off by over {} voxel at {} voxels ({:.2g}%), where the field folds or ends",
      kVoxels, misses, Percent(misses, grid)));
}

bool IsInside(const Grid& grid, const Vector3& point) {
  const Vector3 index = grid.IndexAt(point);
  for (std::size_t axis = 0; axis < grid.dimension; ++axis) {
    if (index[axis] < -0.5 || index[axis] > static_cast<double>(grid.size[axis]) - 0.5)
      return false;
  }
  return true;
}

}  // namespace

void ComposeCommand::Run() const {
  const Device chosen = device.Open();
  const DeviceImage first(chosen, ReadField(field));
  const Output composed(output, {}, FieldFormat(first.GetGrid()));
  composed.Write(ComposeFields(first, DeviceImage(chosen, ReadField(second))).Download());
}

void InvertCommand::Run() const {
  RequireApart({{"-o", output}}, {field, like});
  const DeviceImage forward(device.Open(), ReadField(field));
  const Grid grid = GridLike(like, forward.GetGrid());
  const Output inverted(output, {}, FieldFormat(grid));
  const DeviceImage inverse = InvertField(forward, grid);
  inverted.Write(inverse.Download());
  NoteMisses(ComposeFields(inverse, forward).Download());
}

void JacobianCommand::Run() const {
  RequireApart({{"-o", output}, {"--preview", preview}}, {field});
  const DeviceImage displacements(device.Open(), ReadField(field));
  const Grid& grid = displacements.GetGrid();
  const Output map(output, preview, {grid});
  const Image determinant = JacobianDeterminant(displacements).Download();
  map.Write(determinant);

  const auto* begin = determinant.Data<float>();
  const float* end = begin + grid.VoxelCount();
  const auto [least, most] = std::minmax_element(begin, end);
  const auto folded = std::count_if(begin, end, [](float value) { return value <= 0; });
  fmt::print("determinant from {:.4g} to {:.4g}; {} voxels fold ({:.2g}%)\n", *least, *most, folded,
             Percent(folded, grid));
}

void PointsCommand::Run() const {
  RequireApart({{"-o", output}}, {field, points});
  const Image displacements = ReadField(field);
  const Grid& grid = displacements.GetGrid();
  const std::vector<Vector3> given = ReadPoints(points, grid.dimension);
  WritePoints(DisplacePoints(displacements, given), grid.dimension, output);
  const auto outside = std::count_if(given.begin(), given.end(),
                                     [&](const Vector3& point) { return !IsInside(grid, point); });
  if (outside == 0) return;
  Note(
      fmt::format("{} of {} points lie outside the field, and moved as its nearest edge does. "
                  "Points are physical, with ITK's LPS axes",
                  outside, given.size()));
}

}  // namespace voxcl::cli
