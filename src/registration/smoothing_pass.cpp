#include "registration/smoothing_pass.h"

#include <algorithm>

namespace voxcl {
namespace {

constexpr std::size_t kStrip = 256;

// A group takes its slices in turn, so a small volume is cut finer to occupy the whole device.
constexpr std::size_t kGroupsPerComputeUnit = 3;

}  // namespace

std::size_t Smoothing::Radius() const {
  return std::max({taps[0].size(), taps[1].size(), taps[2].size()}) - 1;
}

std::array<cl_float8, 3> Smoothing::ForKernel() const {
  std::array<cl_float8, 3> rows{};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    std::copy(taps[axis].begin(), taps[axis].end(), rows[axis].s);
  }
  return rows;
}

Kernel SmoothingKernel(Runtime& runtime, const char* source, BuildOptions options,
                       std::size_t radius) {
  const Tuning& tuning = runtime.GetTuning();
  options.Define("RADIUS", radius).Define("STRIP", kStrip).Define("ROWS", tuning.demons_rows);
  return Kernel::Tiled(runtime, source, options, kSmoothingPass,
                       {tuning.demons_group_x, tuning.demons_group_y, 1});
}

Size3 SmoothingItems(const Runtime& runtime, const Size3& size) {
  const Tuning& tuning = runtime.GetTuning();
  const std::size_t columns = DivideUp(size[0], tuning.gpu_style ? 1 : kStrip);
  const std::size_t rows = DivideUp(size[1], tuning.demons_rows);
  const std::size_t tiles =
      DivideUp(columns, tuning.demons_group_x) * DivideUp(rows, tuning.demons_group_y);
  const std::size_t slices =
      std::min(DivideUp(tiles * size[2], kGroupsPerComputeUnit * runtime.Info().compute_units),
               tuning.demons_slices);
  return {columns, rows, DivideUp(size[2], slices)};
}

}  // namespace voxcl
