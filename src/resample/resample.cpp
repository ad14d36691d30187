#include "resample/resample.h"

#include <cmath>

#include "core/arithmetic.h"
#include "core/kernel.h"
#include "core/pixel_traits.h"
#include "core/require.h"
#include "resample/sampler.h"

namespace voxcl {
namespace {

// The fixed-point format of kernels/resample/resample.cl.
constexpr double kFixedPointOne = 0x1p32;
constexpr double kLargestPosition = 0x1p31 - 0x1p16;

using FixedPointMap = std::array<cl_long4, 3>;

// Double arithmetic leaves a map that should land on voxels, or midway between them, slightly off.
Matrix34 SnapToHalves(const Matrix34& map) {
  constexpr double kRoundOff = 1e-12;
  const double scale = std::max(1.0, map.cwiseAbs().maxCoeff());
  Matrix34 snapped = map;
  for (int column = 0; column < 4; ++column) {
    const double tolerance = column == 3 ? kRoundOff * scale : kRoundOff;
    const Eigen::Array3d entries = map.col(column);
    const Eigen::Array3d halves = (2 * entries).round() / 2;
    snapped.col(column) = ((entries - halves).abs() < tolerance).select(halves, entries);
  }
  return snapped;
}

FixedPointMap ToFixedPoint(Matrix34 map, const Grid& output) {
  const double reach = (map.cwiseAbs() * (2 * CentreIndex(output)).homogeneous()).maxCoeff();
  Require(reach < kLargestPosition && map.cwiseAbs().maxCoeff() < kLargestPosition,
          "the transform reaches {:.3g} voxels from the input's origin; the limit is {:.3g}", reach,
          kLargestPosition);
  map.col(3).array() += 0.5;
  FixedPointMap fixed{};
  for (int row = 0; row < 3; ++row) {
    for (int column = 0; column < 4; ++column) {
      fixed[row].s[column] = std::llround(map(row, column) * kFixedPointOne);
    }
  }
  return fixed;
}

std::array<bool, 3> AxesOnGrid(const Matrix34& map) {
  const auto whole = [&](int row) { return map.row(row) == map.row(row).array().round().matrix(); };
  return {whole(0), whole(1), whole(2)};
}

cl_float CheckedFill(double fill, PixelType type) {
  const PixelTraits& traits = TraitsOf(type);
  const bool in_range = fill >= traits.lowest && fill <= traits.highest;
  Require(traits.integer ? in_range && fill == std::round(fill) : in_range || !std::isfinite(fill),
          "a {} image cannot hold the fill value {}", traits.name, fill);
  return static_cast<cl_float>(fill);
}

Kernel MakeKernel(const char* name, const DeviceImage& input, const KernelSampler& sampler,
                  bool nearest, const Size3& group) {
  Runtime& runtime = input.GetDevice().GetRuntime();
  const PixelType type = input.Format().type;
  const BuildOptions options = SamplerOptions(runtime, type, sampler)
                                   .Define("INTEGER_PIXEL", TraitsOf(type).integer)
                                   .Define("NEAREST", nearest)
                                   .Define("ROWS", runtime.GetTuning().resample_rows)
                                   .Define("SLICES", runtime.GetTuning().resample_slices);
  return {runtime, Rotation::GetOpenCLSource(), options, name, group};
}

}  // namespace

void ResampleAffine(const DeviceImage& input, const DeviceImage& output, const Matrix34& map,
                    Interpolation interpolation, double fill) {
  const Tuning& tuning = input.GetDevice().GetRuntime().GetTuning();
  const Size3& size = output.GetGrid().size;
  const Matrix34 snapped = SnapToHalves(map);
  const KernelSampler sampler = MakeSampler(input.Format(), AxesOnGrid(snapped));
  const bool blends = sampler.blend.s[0] + sampler.blend.s[1] + sampler.blend.s[2] > 0;

  // A single slice gets the group's depth as width, so that no work-item idles.
  Size3 group{tuning.resample_group_x, tuning.resample_group_y, tuning.resample_group_z};
  if (size[2] == 1) group = {group[0] * group[2], group[1], 1};
  Kernel kernel = MakeKernel("ResampleAffine", input, sampler,
                             interpolation == Interpolation::kNearest || !blends, group);
  const std::size_t depth = kernel.Group()[2];
  kernel.Launch({DivideUp(size[0], tuning.lanes), DivideUp(size[1], tuning.resample_rows),
                 DivideUp(size[2], depth * tuning.resample_slices) * depth},
                input, sampler, output, LayoutOf(output.Format()),
                ToFixedPoint(snapped, output.GetGrid()), CheckedFill(fill, input.Format().type));
}

void ResampleThroughField(const DeviceImage& input, const DeviceImage& field,
                          const DeviceImage& output, double fill) {
  const Tuning& tuning = input.GetDevice().GetRuntime().GetTuning();
  const Size3& size = output.GetGrid().size;
  const KernelSampler sampler = MakeSampler(input.Format());
  MakeKernel("ResampleThroughField", input, sampler, false, RowGroup(tuning))
      .Launch(RowItems(tuning, size), input, sampler, field, LayoutOf(field.Format()),
              Int(field.Format().components), output, LayoutOf(output.Format()),
              MakeDisplacedMap(field.GetGrid(), input.GetGrid()),
              CheckedFill(fill, input.Format().type));
}

}  // namespace voxcl
