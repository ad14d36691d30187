#include "reconstruction/backprojector.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "core/arithmetic.h"
#include "core/require.h"

namespace voxcl {
namespace {

/// The kernel is fastest with y along the rotation axis. If z is nearer to that, the two change
/// places, and so do their pitches.
ImageFormat WithAxisAlongY(ImageFormat volume) {
  Grid& grid = volume.grid;
  Eigen::Map<RowMajor3> direction(grid.direction.data());
  if (std::abs(direction(1, 2)) <= std::abs(direction(1, 1))) return volume;
  std::tie(volume.row_pitch, volume.slice_pitch) =
      std::pair(volume.SlicePitch(), volume.RowPitch());
  std::swap(grid.size[1], grid.size[2]);
  std::swap(grid.spacing[1], grid.spacing[2]);
  direction.col(1).swap(direction.col(2));
  return volume;
}

/// Each view's matrix from a voxel, counted from the centre, to the stored filtered view.
/// Counting from the centre keeps the terms small, and so precise in float.
std::vector<Matrix34> VoxelMatrices(const ScanPlan& plan, const ViewLayout& layout,
                                    std::size_t first_line, const Grid& volume) {
  const Eigen::Affine3d to_point = CentredIndexToPoint(volume);
  const Eigen::Affine2d to_stored(
      Eigen::Translation2d(layout.start.s[0], layout.start.s[1] - Int(first_line)));
  std::vector<Matrix34> matrices;
  matrices.reserve(plan.projections.size());
  for (const Matrix34& projection : plan.projections)
    matrices.emplace_back(to_stored.matrix() * projection * to_point.matrix());
  return matrices;
}

/// Whether one row of every matrix is constant along the volume's y axis. A change of 1 in that row
/// moves a voxel's shadow by up to `pixels`.
bool IsConstantAlongY(const std::vector<Matrix34>& matrices, int row, double pixels,
                      const Grid& volume) {
  constexpr double kNegligiblePixels = 1e-5;
  return std::ranges::all_of(matrices, [&](const Matrix34& matrix) {
    return std::abs(matrix(row, 1)) * pixels * static_cast<double>(volume.size[1]) <
           kNegligiblePixels;
  });
}

std::vector<KernelMatrix> ToKernelMatrices(const std::vector<Matrix34>& matrices) {
  std::vector<KernelMatrix> converted(matrices.size());
  std::ranges::transform(matrices, converted.begin(),
                         [](const Matrix34& matrix) { return ToKernelMatrix(matrix); });
  return converted;
}

}  // namespace

Backprojector::Backprojector(const ScanPlan& plan, const FilteredViews& views,
                             std::size_t first_line, DeviceImage volume)
    : runtime_(volume.GetDevice().GetRuntime()),
      views_(views),
      volume_(std::move(volume)),
      walked_(WithAxisAlongY(volume_.Format())),
      matrices_(VoxelMatrices(plan, views.layout, first_line, walked_.grid)),
      tiling_(ChooseTiling(runtime_, matrices_, walked_.grid)),
      kernel_(MakeKernel()),
      device_matrices_(runtime_.Allocate(ToKernelMatrices(matrices_), "the views' matrices")) {}

Kernel Backprojector::MakeKernel() const {
  const Tuning& tuning = runtime_.GetTuning();
  Require(tiling_.run % tuning.lanes == 0, "the tuning setting fdk_run must be a multiple of {}",
          tuning.lanes);
  const double extent = std::max(views_.layout.last.s[0], views_.layout.last.s[1]);
  const bool level = IsConstantAlongY(matrices_, 2, extent, walked_.grid);
  const BuildOptions options =
      BuildOptions(runtime_)
          .Define("LEVEL", level)
          .Define("UPRIGHT", level && IsConstantAlongY(matrices_, 0, 1, walked_.grid))
          .Define("COLUMNS", tuning.fdk_columns)
          .Define("LAYERS", tuning.fdk_layers)
          .Define("RUN", tiling_.run)
          .Define("AMPERE", tuning.ampere)
          .Define("BATCH", tuning.fdk_batch_views)
          .Define("PATCH_PITCH", tiling_.patch_pitch);
  return Kernel::Tiled(runtime_, Fdk::GetOpenCLSource(), options, "Backproject",
                       {tuning.fdk_group_x, tuning.fdk_group_z, 1});
}

void Backprojector::Add(std::size_t first_view, std::size_t count) {
  const Tuning& tuning = runtime_.GetTuning();
  const Size3& size = walked_.grid.size;
  const std::size_t layers = tuning.gpu_style ? 1 : tuning.fdk_layers;
  // Launches run over x, z and y, in that order.
  InShortLaunches(
      runtime_, {size[0], size[2], size[1]}, {1, kernel_.Group()[1] * layers, tiling_.run}, count,
      [&](const Region& part) {
        const auto launch = [&](std::size_t items, const auto&... patch) {
          kernel_.Launch(
              {items, DivideUp(part.size[1], layers), DivideUp(part.size[2], tiling_.run)},
              views_.memory, views_.layout, device_matrices_, Int(first_view), Int(count), volume_,
              LayoutOf(walked_), Int(part.first[2]), Int(part.first[1]), patch...);
        };
        if (!tuning.gpu_style) return launch(DivideUp(size[0], tuning.fdk_columns));
        launch(size[0], LocalMemory{tiling_.patch_pitch * tiling_.patch_rows * sizeof(cl_float)},
               Int(tiling_.patch_rows));
      });
}

}  // namespace voxcl
