#include <voxcl/field.h>
#include <voxcl/itk/transform_file.h>

#include <algorithm>
#include <ranges>

#include "cli/commands.h"
#include "cli/common.h"
#include "cli/inputs.h"
#include "cli/output.h"
#include "core/require.h"

namespace voxcl::cli {
namespace {

RotationOptions OptionsFor(const RotateCommand& given, std::size_t dimension) {
  const std::vector<double>& angles = given.angles;
  Require(given.angle || !angles.empty(), "give --angles, or --axis and --angle");
  Require(given.angle || angles.size() == 3 || (angles.size() == 1 && dimension == 2),
          "--angles takes three angles, AX,AY,AZ, or one for a 2D image; {} were given",
          angles.size());
  Require(!given.angle || given.axis.size() == 3 || (given.axis.empty() && dimension == 2),
          "--angle needs --axis X,Y,Z, unless the image is 2D");
  Require(given.centre.empty() || given.centre.size() == dimension,
          "--center takes {} coordinates for this image, not {}", dimension, given.centre.size());

  RotationOptions options{{}, given.options.interpolation, given.options.fill};
  std::ranges::copy(std::views::reverse(angles), options.degrees.rbegin());
  options.axis = Overlaid(given.axis, options.axis);
  options.angle = given.angle.value_or(0);
  if (!given.centre.empty()) options.centre = Overlaid(given.centre, Vector3{});
  options.expand = given.expand;
  return options;
}

}  // namespace

void RotateCommand::Run() const {
  RequireApart({{"-o", output, 0}, {"--preview", preview}}, {input});
  const ImageSource image = OpenScalars(input, volume);
  const Rotation rotation(device.Open(), OptionsFor(*this, image.GetGrid().dimension));
  const Output rotated(output, preview,
                       {rotation.OutputGrid(image.GetGrid()), image.Format().type});
  rotated.Write([&](const ImageTarget& target) { rotation.Run(image, target); });
}

void ResampleCommand::Run() const {
  RequireApart({{"-o", output, 0}, {"--preview", preview}}, {input, transform, like});
  const ImageSource image = OpenScalars(input, volume);
  Grid grid = GridLike(like, image.GetGrid());
  if (!spacing.empty()) grid = grid.WithSpacing(PerAxis(spacing, grid, "--spacing"));
  const Output resampled(output, preview, {grid, image.Format().type});

  const Resampler resampler(device.Open(), options);
  const std::variant<Affine, Image> map =
      transform.empty() ? Affine() : ReadTransform(transform, grid);
  const Affine* affine = std::get_if<Affine>(&map);
  resampled.Write([&](const ImageTarget& target) {
    if (affine != nullptr) return resampler.Run(image, *affine, target);
    resampler.Warp(image, ImageSource(ImageView(std::get<Image>(map))), target);
  });
}

void WarpCommand::Run() const {
  RequireApart({{"-o", output, 0}, {"--preview", preview}}, {input, field, like});
  const Device chosen = device.Open();
  const ImageSource image = OpenScalars(input, volume);
  Image displacements = ReadField(field);
  const Grid grid = GridLike(like, displacements.GetGrid());
  const Output warped(output, preview, {grid, image.Format().type});
  if (!like.empty()) displacements = ResampleField(chosen, displacements, grid);
  warped.Write([&](const ImageTarget& target) {
    Resampler(chosen, options).Warp(image, ImageSource(std::move(displacements)), target);
  });
}

}  // namespace voxcl::cli
