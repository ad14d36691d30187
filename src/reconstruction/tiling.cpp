#include "reconstruction/tiling.h"

#include <algorithm>
#include <array>

#include "core/arithmetic.h"

namespace voxcl {
namespace {

using Derivative = Eigen::Matrix<double, 2, 3>;

constexpr std::size_t kShortestRun = 4;

/// The pixels that a shadow moves for one voxel along each axis. That is most at a corner of the
/// volume, so only those are listed.
std::vector<Derivative> ShadowSteps(const std::vector<Matrix34>& matrices, const Grid& volume) {
  const auto corners = CentredCorners(volume);
  std::vector<Derivative> steps;
  for (const Matrix34& matrix : matrices) {
    for (const Eigen::Vector4d& corner : corners) {
      const Eigen::Vector3d projected = matrix * corner;
      const Derivative step =
          matrix.topLeftCorner<2, 3>() - projected.hnormalized() * matrix.row(2).head<3>();
      steps.emplace_back(step.cwiseAbs() / projected.z());
    }
  }
  return steps;
}

/// The columns and rows of a patch that holds every shadow of a tile.
Eigen::Array2d PatchNeeded(const std::vector<Derivative>& steps, const Size3& tile) {
  const Eigen::Array2d margin(6, 4);  // For alignment, interpolation and rounding.
  const Eigen::Vector3d reach = 2 * CentreIndex({tile});
  Eigen::Array2d largest = Eigen::Array2d::Zero();
  for (const Derivative& step : steps) largest = largest.max((step * reach).array());
  return largest + margin;
}

std::size_t PitchFor(double columns) {
  constexpr std::size_t kBanks = 32;
  constexpr std::size_t kLeastPitch = 48;
  constexpr std::size_t kMostPitch = 208;
  std::size_t pitch = kLeastPitch;
  while (static_cast<double>(pitch) < columns && pitch < kMostPitch) pitch += kBanks;
  return pitch;
}

std::size_t PatchBytes(const Runtime& runtime) {
  // A larger patch leaves too few groups on a compute unit to hide each other's waits.
  constexpr std::size_t kMostLocalBytes = 40 * std::size_t{1024};
  constexpr std::size_t kBytesPerShadow = 16;
  constexpr std::size_t kDriverReserve = 256;
  return std::min<std::size_t>(runtime.Info().local_memory, kMostLocalBytes) -
         runtime.GetTuning().fdk_batch_views * kBytesPerShadow - kDriverReserve;
}

/// Whether tiles of this shape would leave compute units idle, or mostly hang over the volume's
/// end.
bool IsWasteful(const Runtime& runtime, const Size3& tile, const Size3& volume) {
  constexpr std::size_t kGroupsPerComputeUnit = 4;
  constexpr std::size_t kOverhangDivisor = 8;
  const std::size_t groups =
      DivideUp(volume[0], tile[0]) * DivideUp(volume[1], tile[1]) * DivideUp(volume[2], tile[2]);
  return groups < kGroupsPerComputeUnit * runtime.Info().compute_units ||
         RoundUp(volume[1], tile[1]) - volume[1] > volume[1] / kOverhangDivisor;
}

}  // namespace

Tiling ChooseTiling(const Runtime& runtime, const std::vector<Matrix34>& matrices,
                    const Grid& volume) {
  const Tuning& tuning = runtime.GetTuning();
  if (!tuning.gpu_style) return {tuning.fdk_run};
  constexpr std::size_t kShortestEfficientRun = 16;
  const std::vector<Derivative> steps = ShadowSteps(matrices, volume);

  // Long runs share each view's set-up among more voxels, but cast larger shadows.
  for (std::size_t run = tuning.fdk_run;; run /= 2) {
    const Size3 tile{tuning.fdk_group_x, run, tuning.fdk_group_z};
    if (run > kShortestEfficientRun && IsWasteful(runtime, tile, volume.size)) continue;
    const Eigen::Array2d needed = PatchNeeded(steps, tile);
    const std::size_t pitch = PitchFor(needed.x());
    const std::size_t most_rows = PatchBytes(runtime) / (pitch * sizeof(cl_float));
    if (needed.y() <= static_cast<double>(most_rows)) {
      return {run, pitch, static_cast<std::size_t>(needed.y())};
    }
    if (run <= kShortestRun) return {run, pitch, most_rows};
  }
}

}  // namespace voxcl
