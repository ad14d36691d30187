#include <voxcl/rotation.h>

#include "core/affine.h"
#include "core/arithmetic.h"
#include "core/operands.h"
#include "core/require.h"
#include "resample/resample.h"

namespace voxcl {
namespace {

constexpr const char* kInput = "the image to rotate";
constexpr const char* kOutput = "the rotated image";

// The object turns one way, so each output voxel looks the other way into the input.
Matrix34 OutputToInputIndex(const Grid& grid, const Vector3& degrees) {
  const Eigen::Matrix3d turn = Turn(2, degrees[2]) * Turn(1, degrees[1]) * Turn(0, degrees[0]);
  Require(grid.dimension == 3 || turn.col(2).head<2>().isZero(),
          "a 2D image turns about z only, but the angles {} would tip it out of its plane",
          degrees);
  const Eigen::Matrix3d to_point = IndexToPoint(grid).linear();
  const Eigen::Matrix3d linear = to_point.inverse() * turn.transpose() * to_point;
  const Eigen::Vector3d centre = CentreIndex(grid);
  Matrix34 map;
  map << linear, centre - linear * centre;
  return map;
}

}  // namespace

Rotation::Rotation(Device device, const RotationOptions& options)
    : device_(std::move(device)), options_(options) {
  Require(AllFinite(options.degrees), "the rotation angles {} must be finite", options.degrees);
}

DeviceImage Rotation::Run(const DeviceImage& input) const {
  DeviceImage output(device_, input.Format().Packed());
  Run(input, output);
  return output;
}

void Rotation::Run(const DeviceImage& input, const DeviceImage& output) const {
  RequireInput(device_, input, kInput);
  RequireOutput(device_, output, input.Format(), kOutput, {&input});
  ResampleAffine(input, output, OutputToInputIndex(input.GetGrid(), options_.degrees),
                 options_.interpolation, options_.fill);
}

Image Rotation::Run(const ImageView& input) const {
  Image output(input.format.Packed());
  Run(input, output.MutableView());
  return output;
}

void Rotation::Run(const ImageView& input, const MutableImageView& output) const {
  const HostOperand source(device_, input, kInput);
  const HostOperand target(device_, output, kOutput);
  Run(source.OnDevice(), target.OnDevice());
  target.Deliver();
}

}  // namespace voxcl
