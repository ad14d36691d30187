#include <voxcl/rotation.h>

#include "core/affine.h"
#include "core/arithmetic.h"
#include "core/operands.h"
#include "core/require.h"

namespace voxcl {
namespace {

Eigen::Matrix3d TurnOf(const RotationOptions& options) {
  const Vector3& degrees = options.degrees;
  const Eigen::Vector3d axis = ToEigen(options.axis).stableNormalized();
  return Eigen::AngleAxisd(std::remainder(options.angle, 360.0) * kRadiansPerDegree, axis) *
         Turn(2, degrees[2]) * Turn(1, degrees[1]) * Turn(0, degrees[0]);
}

/// Where each point of the object goes.
Eigen::Affine3d Motion(const RotationOptions& options, const Grid& grid) {
  constexpr double kRoundOff = 1e-12;
  ImageFormat{grid}.Validate();
  const Eigen::Matrix3d turn = TurnOf(options);
  Require(grid.dimension == 3 || turn.col(2).head<2>().isZero(kRoundOff),
          "a 2D image turns about z only, but this turn would tip it out of its plane");
  const Eigen::Translation3d centre(options.centre ? ToEigen(*options.centre)
                                                   : IndexToPoint(grid) * CentreIndex(grid));
  return centre * turn * centre.inverse();
}

// The object turns one way, so each output voxel looks the other way into the input.
Affine OutputToInput(const RotationOptions& options, const Grid& grid) {
  const Eigen::Affine3d back = Motion(options, grid).inverse(Eigen::Isometry);
  Affine transform;
  Eigen::Map<RowMajor3>(transform.matrix.data()) = back.linear();
  transform.offset = FromEigen(back.translation());
  return transform;
}

}  // namespace

Rotation::Rotation(Device device, const RotationOptions& options)
    : resampler_(std::move(device), {options.interpolation, options.fill}), options_(options) {
  Require(AllFinite(options.degrees) && std::isfinite(options.angle),
          "the rotation angles {} and {} must be finite", options.degrees, options.angle);
  Require(AllFinite(options.axis) && options.axis != Vector3{},
          "the rotation axis {} must be finite and not zero", options.axis);
  Require(AllFinite(options.centre.value_or(Vector3{})), "the centre of rotation must be finite");
}

Grid Rotation::OutputGrid(const Grid& input) const {
  if (!options_.expand) return input;
  constexpr double kSliver = 1e-6;
  const Eigen::Affine3d to_point = IndexToPoint(input);
  const Eigen::Affine3d motion = to_point.inverse() * Motion(options_, input) * to_point;
  const Eigen::Vector3d length = 2 * CentreIndex(input).array() + 1;
  const Eigen::Vector3d extent = motion.linear().cwiseAbs() * length;
  Grid grid = input;
  for (std::size_t axis = 0; axis < input.dimension; ++axis) {
    grid.size[axis] =
        static_cast<std::size_t>(std::clamp(std::ceil(extent[axis] - kSliver), 1.0, 0x1p62));
  }
  const Vector3 origin = input.PointAt(FromEigen(motion * CentreIndex(input) - CentreIndex(grid)));
  std::copy_n(origin.begin(), input.dimension, grid.origin.begin());
  return grid;
}

DeviceImage Rotation::Run(const DeviceImage& input) const {
  return resampler_.Run(input, OutputToInput(options_, input.GetGrid()),
                        OutputGrid(input.GetGrid()));
}

void Rotation::Run(const DeviceImage& input, const DeviceImage& output) const {
  const DeviceImage placed(output.GetDevice(), Placed(output.Format(), input.Format()),
                           output.Memory());
  resampler_.Run(input, OutputToInput(options_, input.GetGrid()), placed);
}

Image Rotation::Run(const ImageView& input) const {
  const Grid& grid = input.format.grid;
  return resampler_.Run(input, OutputToInput(options_, grid), OutputGrid(grid));
}

void Rotation::Run(const ImageView& input, const MutableImageView& output) const {
  resampler_.Run(input, OutputToInput(options_, input.format.grid),
                 MutableImageView{Placed(output.format, input.format), output.data});
}

void Rotation::Run(const ImageSource& input, const ImageTarget& output) const {
  resampler_.Run(input, OutputToInput(options_, input.GetGrid()),
                 output.PlacedOn(Placed(output.Format(), input.Format()).grid));
}

// A supplied output gives its size and pitches. The rotation decides where its voxels lie.
ImageFormat Rotation::Placed(ImageFormat output, const ImageFormat& input) const {
  const Grid grid = OutputGrid(input.grid);
  RequireShape(output, {grid, input.type}, "the rotated image");
  output.grid = grid;
  return output;
}

const char* Rotation::GetOpenCLSource() { return Resampler::GetOpenCLSource(); }

}  // namespace voxcl
