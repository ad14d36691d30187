#include "registration/working_field.h"

#include <voxcl/field.h>

#include <cmath>

#include "core/kernel_sources.h"
#include "registration/levels.h"
#include "registration/tallies.h"

namespace voxcl {

void WorkingField::Resample(Runtime& runtime, const BuildOptions& options, const Grid& to,
                            const Buffer& result) const {
  Sweep(runtime, PyramidKernels::GetOpenCLSource(), options, "RefineField", to.size, planes,
        PlanesOf(grid), MakeSampler({grid}), MakeDisplacedMap(to, grid).from_index, result,
        PlanesOf(to));
}

void WorkingField::Export(const Eigen::Affine3d& linear, const DeviceImage& whole) const {
  Runtime& runtime = whole.GetDevice().GetRuntime();
  const Grid& target = whole.GetGrid();
  Sweep(runtime, PyramidKernels::GetOpenCLSource(),
        PlaneOptions(runtime, target.dimension, grid.VoxelCount()), "ExportWhole", target.size,
        planes, PlanesOf(grid), MakeSampler({grid}), MakeDisplacedMap(target, grid).from_index,
        FollowedBy(target, linear), whole, LayoutOf(whole.Format()));
}

void MeasureField(const DeviceImage& field, RegistrationReport& report) {
  constexpr const char* kName = "MeasureField";
  Runtime& runtime = field.GetDevice().GetRuntime();
  const Grid& grid = field.GetGrid();
  const DeviceImage determinants = JacobianDeterminant(field);
  Kernel kernel(runtime, PyramidKernels::GetOpenCLSource(),
                PlaneOptions(runtime, grid.dimension, 0).Only(kName), kName,
                SweepGroup(runtime.GetTuning()));
  const bool mirrors = Eigen::Map<const RowMajor3>(report.linear.matrix.data()).determinant() < 0;
  Tallies tallies(runtime);
  const Size3 items = SweepItems(runtime.GetTuning(), grid.size);
  kernel.Launch(items, field, LayoutOf(field.Format()), determinants,
                LayoutOf(determinants.Format()), mirrors ? -1.0F : 1.0F,
                tallies.For(kernel, items));
  const Tally tally = tallies.Read()[0];
  report.folded_share = tally.sums.x() / static_cast<double>(grid.VoxelCount());
  report.largest_displacement = std::sqrt(tally.largest);
}

}  // namespace voxcl
