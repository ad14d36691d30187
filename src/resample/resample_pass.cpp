#include "resample/resample_pass.h"

#include <cmath>

#include "core/pixel_traits.h"
#include "core/require.h"

#include "resample/spline.h"

namespace voxcl {
namespace {

RawArgument FillValue(double fill, PixelType type) {
  const PixelTraits& traits = TraitsOf(type);
  // The highest 64-bit integers round up as doubles, which adding 1 does not change.
  const bool held = traits.integer ? fill >= traits.lowest && fill < traits.highest + 1 &&
                                         fill == std::round(fill)
                                   : std::abs(fill) <= traits.highest || !std::isfinite(fill);
  Require(held, "a {} image cannot hold the fill value {}", traits.name, fill);
  return WithPixel(type, [&](auto pixel) {
    return RawArgument(std::vector{static_cast<decltype(pixel)>(fill)});
  });
}

/// A work-group, and the rows and slices that each of its work-items covers.
struct Brick {
  Size3 group;
  std::size_t rows;
  std::size_t slices;
};

Brick BrickFor(const Tuning& tuning, bool through_field, bool cubic, const Size3& size) {
  if (through_field) {
    return {{tuning.warp_group_x, tuning.warp_group_y, 1}, tuning.warp_rows, tuning.warp_slices};
  }
  Size3 group =
      cubic ? Size3{tuning.cubic_group_x, tuning.cubic_group_y, tuning.cubic_group_z}
            : Size3{tuning.resample_group_x, tuning.resample_group_y, tuning.resample_group_z};
  // A single slice gets the group's depth as width, so that no work-item idles.
  if (size[2] == 1) group = {group[0] * group[2], group[1], 1};
  return {group, tuning.resample_rows, tuning.resample_slices};
}

}  // namespace

ResamplePass::ResamplePass(Runtime& runtime, const ImageFormat& input, const ImageFormat& output,
                           const ResampleOptions& options, const std::optional<Affine>& transform)
    : runtime_(runtime),
      input_(input.grid),
      map_(IndexMap(output.grid, transform.value_or(Affine{}), input.grid)),
      fixed_point_(ToFixedPoint(map_, output.grid)),
      on_grid_(transform ? AxesOnGrid(map_) : std::array<bool, 3>{}),
      blend_(MakeSampler(input, on_grid_).blend),
      fill_(FillValue(options.fill, output.type)),
      path_{input.type, output.type} {
  path_.truncates = options.rounding == Rounding::kTowardZero && TraitsOf(path_.to).integer;
  // Truncation turns the least error into a whole unit.
  path_.arithmetic = ArithmeticType(
      runtime_, path_.truncates || TraitsOf(path_.from).IsWide() || TraitsOf(path_.to).IsWide());
  const bool blends = blend_.s[0] + blend_.s[1] + blend_.s[2] > 0;
  if (!blends || options.interpolation == Interpolation::kNearest) {
    method_ = path_.from == path_.to ? "COPY" : "NEAREST";
    if (path_.from == path_.to) path_ = {BitsOf(path_.to), BitsOf(path_.to)};
  } else if (options.interpolation == Interpolation::kCubic) {
    method_ = "CUBIC";
    path_.from = path_.arithmetic;
  }
}

Region ResamplePass::Reach(const Region& tile, const Eigen::AlignedBox3d& displacements) const {
  const Eigen::Matrix3d to_voxels = IndexToPoint(input_).linear().inverse();
  Matrix34 shifted = map_;
  shifted.col(3) += to_voxels * displacements.center();
  const Region box =
      BoxReached(shifted, tile, input_.size, to_voxels.cwiseAbs() * displacements.sizes() / 2);
  // A voxel to spare absorbs rounding, and leaves every axis that blends two voxels wide.
  const std::size_t margin = 1 + (IsCubic() ? SplineReach(path_.arithmetic) : 0);
  return Widened(box, {margin, margin, IsCubic() && blend_.s[2] == 0 ? 1 : margin}, input_.size);
}

Demand ResamplePass::DemandOf(const Region& box) const {
  if (!IsCubic()) return {};
  Demand demand =
      Demand::Buffers(SplineFormat(box.size, path_.arithmetic, blend_.s[2] != 0).Bytes(), 2);
  demand.traffic = demand.largest;
  return demand;
}

void ResamplePass::Run(const ImagePart& input, const Region& box, const ImagePart& output,
                       const std::optional<ImagePart>& field, const Region& tile) const {
  KernelSampler sampler = MakeSampler(input.format, on_grid_);
  if (!IsCubic()) return Launch(input, sampler, box, output, field, tile);
  const Buffer coefficients = SplineCoefficients(runtime_, input, path_.arithmetic, sampler);
  Launch({coefficients.Memory(), input.format}, sampler, box, output, field, tile);
}

void ResamplePass::Launch(const ImagePart& source, const KernelSampler& sampler, const Region& box,
                          const ImagePart& output, const std::optional<ImagePart>& field,
                          const Region& tile) const {
  constexpr std::size_t kLinearSteps = 4;
  constexpr std::size_t kCubicSteps = 32;
  const Brick brick = BrickFor(runtime_.GetTuning(), field.has_value(), IsCubic(), tile.size);
  const std::size_t values = compute::buffer(source.memory).size() / SizeOf(path_.from);
  const BuildOptions options = SamplerOptions(runtime_, path_, sampler, values)
                                   .Define("METHOD", method_)
                                   .Define("THROUGH_FIELD", field.has_value())
                                   .Define("DIMENSION", input_.dimension)
                                   .Define("ROWS", brick.rows)
                                   .Define("SLICES", brick.slices);
  Kernel kernel(runtime_, Resampler::GetOpenCLSource(), options, "Resample", brick.group);
  const Size3 unit{1, kernel.Group()[1] * brick.rows, kernel.Group()[2] * brick.slices};
  InShortLaunches(
      runtime_, tile.size, unit, IsCubic() ? kCubicSteps : kLinearSteps, [&](const Region& some) {
        const ImagePart to = output.Part(some);
        const ImagePart shifts = field ? field->Part(some) : ImagePart(nullptr, {});
        kernel.Launch(
            {DivideUp(some.size[0], runtime_.GetTuning().lanes), DivideUp(some.size[1], brick.rows),
             DivideUp(some.size[2], unit[2]) * kernel.Group()[2]},
            source.memory, cl_ulong{source.first}, sampler, to.memory, cl_ulong{to.first},
            LayoutOf(to.format), fill_,
            Between(Between(fixed_point_, tile.first, box.first), some.first, {}), shifts.memory,
            cl_ulong{shifts.first}, LayoutOf(shifts.format),
            field ? ToVoxels(input_) : KernelMatrix{});
      });
}

}  // namespace voxcl
