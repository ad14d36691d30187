#include <voxcl/warp.h>

#include "core/operands.h"
#include "core/require.h"
#include "resample/resample.h"

namespace voxcl {
namespace {

constexpr const char* kImage = "the image to warp";
constexpr const char* kField = "the displacement field";

void WarpInto(const DeviceImage& image, const DeviceImage& field, const DeviceImage& output,
              double fill) {
  const std::size_t dimension = image.GetGrid().dimension;
  Require(field.GetGrid().dimension == dimension, "{} is {}D, but {} is {}D", kImage, dimension,
          kField, field.GetGrid().dimension);
  Require(field.Format().type == PixelType::kFloat32, "{} has {} components, but needs float32",
          kField, Name(field.Format().type));
  RequireInput(image.GetDevice(), image, kImage);
  RequireInput(image.GetDevice(), field, kField, dimension);
  ResampleThroughField(image, field, output, fill);
}

}  // namespace

DeviceImage Warp(const DeviceImage& image, const DeviceImage& field, double fill) {
  DeviceImage output(image.GetDevice(), ImageFormat{field.GetGrid(), image.Format().type});
  WarpInto(image, field, output, fill);
  return output;
}

Image Warp(const Device& device, const ImageView& image, const ImageView& field, double fill) {
  Image output({field.format.grid, image.format.type});
  const HostOperand source(device, image, kImage);
  const HostOperand displacements(device, field, kField);
  const HostOperand target(device, output.MutableView(), "the warped image");
  WarpInto(source.OnDevice(), displacements.OnDevice(), target.OnDevice(), fill);
  target.Deliver();
  return output;
}

}  // namespace voxcl
