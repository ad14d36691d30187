#include "cli/options.h"

namespace voxcl::cli {
namespace {

template <class Command>
std::pair<CLI::App*, Command*> AddResamplingCommand(CLI::App& app, const char* name,
                                                    const char* summary) {
  const auto added = AddCommand<Command>(app, name, summary);
  CLI::App& parser = *added.first;
  ResamplingArguments& command = *added.second;
  parser.add_option("input", command.input, "An image, or a folder of DICOM slices")->required();
  parser.add_option("-o,--output", command.output, "The result, in the input's pixel type")
      ->required();
  parser.add_option("--volume", command.volume, "Which volume of a 4D input, from 0")
      ->check(AtLeast(0));
  AddInterpolation(parser, command.options);
  AddPreview(parser, command.preview);
  AddDevice(parser, command.device);
  return added;
}

void AddRotate(CLI::App& app) {
  const auto [parser, command] =
      AddResamplingCommand<RotateCommand>(app, "rotate", "Turn the object in an image");
  CLI::Option* angles = AddList(*parser, "--angles", command->angles, 3,
                                "AX,AY,AZ in degrees: about x, then y, then z");
  CLI::Option* angle =
      parser->add_option("--angle", command->angle, "Degrees about --axis")->excludes(angles);
  AddList(*parser, "--axis", command->axis, 3, "X,Y,Z: a direction; a 2D image needs none")
      ->needs(angle);
  AddList(*parser, "--center,--centre", command->centre, 3,
          "The physical point that stays [the image's centre]");
  parser->add_flag("--expand", command->expand, "Resize the output so that nothing is cut off");
}

void AddResample(CLI::App& app) {
  const auto [parser, command] = AddResamplingCommand<ResampleCommand>(
      app, "resample", "Put an image on another grid, through an ITK transform or none");
  parser->add_option("-t,--transform", command->transform,
                     "An ITK transform file, from output points to input points");
  parser->add_option("--like", command->like, "An image whose grid the output gets [the input]");
  AddList(*parser, "--spacing", command->spacing, 3, "Another spacing for that grid, or X,Y,Z")
      ->check(AboveZero());
}

void AddWarp(CLI::App& app) {
  const auto [parser, command] = AddResamplingCommand<WarpCommand>(
      app, "warp", "Resample an image through a displacement field");
  parser->add_option("--field", command->field, "From output points to input points")->required();
  parser->add_option("--like", command->like, "An image whose grid the output gets [the field]");
}

template <class Command>
std::pair<CLI::App*, Command*> AddFieldCommand(CLI::App& app, const char* name,
                                               const char* summary) {
  const auto added = AddCommand<Command>(app, name, summary);
  added.first->add_option("field", added.second->field, "A displacement field")->required();
  added.first->add_option("-o,--output", added.second->output, "The result")->required();
  AddDevice(*added.first, added.second->device);
  return added;
}

}  // namespace

void AddResampling(CLI::App& app) {
  for (const auto add : {AddRotate, AddResample, AddWarp}) add(app);
}

void AddField(CLI::App& app) {
  CLI::App& field =
      *app.add_subcommand("field", "Compose, invert, inspect or apply displacement fields");
  field.require_subcommand(1);

  const auto compose = AddFieldCommand<ComposeCommand>(
      field, "compose", "The field that moves a point by one field, then by a second");
  compose.first->add_option("second", compose.second->second, "The second field")->required();

  const auto invert =
      AddFieldCommand<InvertCommand>(field, "invert", "The field that moves points back");
  invert.first->add_option(
      "--like", invert.second->like,
      "An image whose grid the inverse gets, usually the moving one [the field]");

  const auto jacobian = AddFieldCommand<JacobianCommand>(
      field, "jacobian", "The Jacobian determinant: the local change of volume");
  AddPreview(*jacobian.first, jacobian.second->preview);

  const auto points = AddFieldCommand<PointsCommand>(field, "points",
                                                     "Move physical points, and write them as CSV");
  points.first
      ->add_option("points", points.second->points, "A text file with one point on each line")
      ->required();
}

}  // namespace voxcl::cli
