#include <voxcl/field.h>
#include <voxcl/resampler.h>

#include "core/pieces.h"
#include "resample/tiles.h"

namespace voxcl {
namespace {

constexpr const char* kInput = "the image to resample";
constexpr const char* kOutput = "the resampled image";
constexpr const char* kField = "the displacement field";

template <class Target>
void Transform(const Device& device, const ResampleOptions& options, const AnyImage& input,
               const Affine& transform, const Target& output) {
  RequireAnyInput(device, input, kInput);
  RequireShape(output.Format(), {output.GetGrid(), output.Format().type}, kOutput);
  RequireSameDimension(FormatOf(input).grid, kInput, output.GetGrid(), "the output's grid");
  const ResamplePass pass(device.GetRuntime(), FormatOf(input), output.Format(), options,
                          transform);
  ResampleInTiles(device, pass, input, std::nullopt, output);
}

template <class Target>
void Displace(const Device& device, const ResampleOptions& options, const AnyImage& input,
              const AnyImage& field, const Target& output) {
  const ImageFormat placed{FormatOf(field).grid, output.Format().type};
  RequireAnyInput(device, input, kInput);
  RequireSameDimension(FormatOf(input).grid, kInput, placed.grid, kField);
  RequireShape(output.Format(), placed, kOutput);
  RequireField(FormatOf(field), kField);
  RequireAnyInput(device, field, kField, placed.grid.dimension);
  const ResamplePass pass(device.GetRuntime(), FormatOf(input), placed, options, std::nullopt);
  ResampleInTiles(device, pass, input, field, output);
}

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
  RequireOutput(device_, output, output.Format(), kOutput, {&input});
  Transform(device_, options_, input, transform, output);
}

Image Resampler::Run(const ImageView& input, const Affine& transform, const Grid& output) const {
  Image result({output, input.format.type});
  Run(input, transform, result.MutableView());
  return result;
}

void Resampler::Run(const ImageView& input, const Affine& transform,
                    const MutableImageView& output) const {
  Run(SourceOf(input, kInput), transform, TargetOf(output, kOutput));
}

void Resampler::Run(const ImageSource& input, const Affine& transform,
                    const ImageTarget& output) const {
  Transform(device_, options_, input, transform, output);
}

DeviceImage Resampler::Warp(const DeviceImage& input, const DeviceImage& field) const {
  DeviceImage result(device_, ImageFormat{field.GetGrid(), input.Format().type});
  Warp(input, field, result);
  return result;
}

void Resampler::Warp(const DeviceImage& input, const DeviceImage& field,
                     const DeviceImage& output) const {
  RequireOutput(device_, output, output.Format(), kOutput, {&input, &field});
  Displace(device_, options_, input, field, output);
}

Image Resampler::Warp(const ImageView& input, const ImageView& field) const {
  Image result({field.format.grid, input.format.type});
  Warp(input, field, result.MutableView());
  return result;
}

void Resampler::Warp(const ImageView& input, const ImageView& field,
                     const MutableImageView& output) const {
  Warp(SourceOf(input, kInput), SourceOf(field, kField), TargetOf(output, kOutput));
}

void Resampler::Warp(const ImageSource& input, const ImageSource& field,
                     const ImageTarget& output) const {
  Displace(device_, options_, input, field, output);
}

}  // namespace voxcl
