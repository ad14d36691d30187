#include <voxcl/field.h>
#include <voxcl/resampler.h>

#include <cmath>

#include "core/operands.h"
#include "core/pixel_traits.h"
#include "core/require.h"
#include "resample/field_input.h"
#include "resample/index_map.h"
#include "resample/spline.h"

namespace voxcl {
namespace {

constexpr const char* kInput = "the image to resample";
constexpr const char* kOutput = "the resampled image";
constexpr const char* kField = "the displacement field";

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

/// One use of the resampling kernels: what they read, and how they are built.
class Pass {
 public:
  Pass(const DeviceImage& input, const DeviceImage& output, const ResampleOptions& options,
       const std::array<bool, 3>& on_grid)
      : runtime_(input.GetDevice().GetRuntime()),
        output_(output),
        fill_(FillValue(options.fill, output.Format().type)),
        sampler_(MakeSampler(input.Format(), on_grid)),
        source_(input.Memory()),
        path_{input.Format().type, output.Format().type} {
    path_.truncates = options.rounding == Rounding::kTowardZero && TraitsOf(path_.to).integer;
    // Truncation turns the least error into a whole unit.
    path_.arithmetic = ArithmeticType(
        runtime_, path_.truncates || TraitsOf(path_.from).IsWide() || TraitsOf(path_.to).IsWide());
    const bool blends = sampler_.blend.s[0] + sampler_.blend.s[1] + sampler_.blend.s[2] > 0;
    if (!blends || options.interpolation == Interpolation::kNearest) {
      method_ = path_.from == path_.to ? "COPY" : "NEAREST";
      if (path_.from == path_.to) path_ = {BitsOf(path_.to), BitsOf(path_.to)};
    } else if (options.interpolation == Interpolation::kCubic) {
      method_ = "CUBIC";
      coefficients_ = SplineCoefficients(input, path_.arithmetic, sampler_);
      source_ = coefficients_.Memory();
      path_.from = path_.arithmetic;
    }
  }

  /// `field` may be null. `to_voxels` takes its vectors to the input's voxels.
  void Launch(const FixedPointMap& map, const DeviceImage* field = nullptr,
              const KernelMatrix& to_voxels = {}) const {
    const Size3& size = output_.GetGrid().size;
    const Brick brick =
        BrickFor(runtime_.GetTuning(), field != nullptr, coefficients_.Memory() != nullptr, size);
    const std::size_t values = compute::buffer(source_).size() / SizeOf(path_.from);
    const BuildOptions options = SamplerOptions(runtime_, path_, sampler_, values)
                                     .Define("METHOD", method_)
                                     .Define("THROUGH_FIELD", field != nullptr)
                                     .Define("DIMENSION", output_.GetGrid().dimension)
                                     .Define("ROWS", brick.rows)
                                     .Define("SLICES", brick.slices);
    Kernel kernel(runtime_, Resampler::GetOpenCLSource(), options, "Resample", brick.group);
    const std::size_t depth = kernel.Group()[2];
    kernel.Launch({DivideUp(size[0], runtime_.GetTuning().lanes), DivideUp(size[1], brick.rows),
                   DivideUp(size[2], depth * brick.slices) * depth},
                  source_, sampler_, output_, LayoutOf(output_.Format()), fill_, map,
                  field != nullptr ? field->Memory() : nullptr,
                  field != nullptr ? LayoutOf(field->Format()) : KernelLayout{}, to_voxels);
  }

 private:
  Runtime& runtime_;
  const DeviceImage& output_;
  RawArgument fill_;
  KernelSampler sampler_;
  cl_mem source_;
  PixelPath path_;
  const char* method_ = "LINEAR";
  Buffer coefficients_;
};

}  // namespace

Resampler::Resampler(Device device, const ResampleOptions& options)
    : device_(std::move(device)), options_(options) {}

DeviceImage Resampler::Run(const DeviceImage& input, const Affine& transform,
                           const Grid& output) const {
  DeviceImage result(device_, ImageFormat{output, input.Format().type});
  Run(input, transform, result);
  return result;
}

void Resampler::Run(const DeviceImage& input, const Affine& transform,
                    const DeviceImage& output) const {
  RequireInput(device_, input, kInput);
  RequireOutput(device_, output, {output.GetGrid(), output.Format().type}, kOutput, {&input});
  RequireSameDimension(input.GetGrid(), kInput, output.GetGrid(), "the output's grid");
  const Matrix34 map = IndexMap(output.GetGrid(), transform, input.GetGrid());
  const FixedPointMap fixed_point = ToFixedPoint(map, output.GetGrid());
  Pass(input, output, options_, AxesOnGrid(map)).Launch(fixed_point);
}

Image Resampler::Run(const ImageView& input, const Affine& transform, const Grid& output) const {
  Image result({output, input.format.type});
  Run(input, transform, result.MutableView());
  return result;
}

void Resampler::Run(const ImageView& input, const Affine& transform,
                    const MutableImageView& output) const {
  const HostOperand source(device_, input, kInput);
  const HostOperand target(device_, output, kOutput);
  Run(source.OnDevice(), transform, target.OnDevice());
  target.Deliver();
}

DeviceImage Resampler::Warp(const DeviceImage& input, const DeviceImage& field) const {
  DeviceImage result(device_, ImageFormat{field.GetGrid(), input.Format().type});
  Warp(input, field, result);
  return result;
}

void Resampler::Warp(const DeviceImage& input, const DeviceImage& field,
                     const DeviceImage& output) const {
  RequireInput(device_, input, kInput);
  RequireSameDimension(input.GetGrid(), kInput, field.GetGrid(), kField);
  RequireOutput(device_, output, {field.GetGrid(), output.Format().type}, kOutput,
                {&input, &field});
  const DeviceImage displacements = FieldInput(device_, field, kField);
  const FixedPointMap map =
      ToFixedPoint(IndexMap(field.GetGrid(), {}, input.GetGrid()), field.GetGrid());
  Pass(input, output, options_, {}).Launch(map, &displacements, ToVoxels(input.GetGrid()));
}

Image Resampler::Warp(const ImageView& input, const ImageView& field) const {
  Image result({field.format.grid, input.format.type});
  Warp(input, field, result.MutableView());
  return result;
}

void Resampler::Warp(const ImageView& input, const ImageView& field,
                     const MutableImageView& output) const {
  const HostOperand source(device_, input, kInput);
  const HostOperand displacements(device_, field, kField);
  const HostOperand target(device_, output, kOutput);
  Warp(source.OnDevice(), displacements.OnDevice(), target.OnDevice());
  target.Deliver();
}

}  // namespace voxcl
