#include <CLI/CLI.hpp>
#include <cstdlib>
#include <iostream>
#include <map>
#include <memory>
#include <new>

#include "cli/commands.h"

namespace voxcl::cli {
namespace {

constexpr int kFailure = 1;
constexpr int kUsageError = 2;

const CLI::Range& Count() {
  static const CLI::Range range(1, 1 << 30, "");
  return range;
}

/// Adds a subcommand that runs `Command` once its options are parsed.
template <class Command>
std::pair<CLI::App*, Command*> AddCommand(CLI::App& app, const char* name, const char* summary) {
  const auto command = std::make_shared<Command>();
  CLI::App* parser = app.add_subcommand(name, summary)->callback([command] { command->Run(); });
  return {parser, command.get()};
}

void AddDevice(CLI::App& parser, std::string& device) {
  parser.add_option("--device", device, "An index, a type (gpu, cpu) or part of a name")
      ->envname("VOXCL_DEVICE");
}

/// One argument of up to `most` comma-separated values.
template <class Value>
CLI::Option* AddList(CLI::App& parser, const char* name, std::vector<Value>& values, int most,
                     const char* help) {
  CLI::Option* option = parser.add_option(name, values, help);
  if (!values.empty()) option->default_str(CLI::detail::join(values));
  return option->delimiter(',')->allow_extra_args(false)->expected(1, most)->check(
      CLI::Number.description(""));
}

template <class Value>
void AddChoice(CLI::App& parser, const char* name, Value& value,
               const std::map<std::string, Value>& choices, const char* help) {
  parser
      .add_option_function<std::string>(
          name, [&value, choices](const std::string& choice) { value = choices.at(choice); }, help)
      ->check(CLI::IsMember(choices));
}

void AddDevices(CLI::App& app) {
  const auto [parser, command] =
      AddCommand<DevicesCommand>(app, "devices", "List the OpenCL devices and their limits");
  AddDevice(*parser, command->device);
}

void AddDemo(CLI::App& app) {
  const auto [parser, command] = AddCommand<DemoCommand>(
      app, "demo", "Simulate a scan, then reconstruct, rotate, deform and register it");
  parser->add_option("-o,--output", command->folder, "The folder for the results")
      ->capture_default_str();
  parser->add_option("--size", command->size, "Voxels a side")
      ->check(CLI::Range(16, 512))
      ->capture_default_str();
  AddDevice(*parser, command->device);
}

void AddScanOptions(CLI::App& parser, SimulateCommand& command) {
  CLI::Option* existing = parser.add_option("-g,--geometry", command.geometry_input,
                                            "Read this RTK geometry instead of making one");
  const auto add = [&](const char* name, auto& value, const char* help) {
    return parser.add_option(name, value, help)->capture_default_str()->excludes(existing);
  };
  ViewGeometry& view = command.view;
  add("--write-geometry", command.geometry_output, "Where the geometry goes [the output, as .xml]");
  add("-n,--views", command.views, "Views around the circle")->check(CLI::Range(1, 1000000));
  add("--sid", view.source_to_isocentre, "Source to isocentre");
  add("--sdd", view.source_to_detector, "Source to detector");
  add("--first-angle", view.gantry_angle, "The first gantry angle, in degrees");
  add("--out-of-plane", view.out_of_plane_angle, "The out-of-plane angle, in degrees");
  add("--in-plane", view.in_plane_angle, "The detector's roll, in degrees");
  add("--source-x", view.source_offset_x, "The source's offset in x");
  add("--source-y", view.source_offset_y, "The source's offset in y");
  add("--detector-x", view.projection_offset_x, "The detector's offset in x");
  add("--detector-y", view.projection_offset_y, "The detector's offset in y");
}

void AddSimulate(CLI::App& app) {
  const auto [parser, command] = AddCommand<SimulateCommand>(
      app, "simulate", "Write exact projections of an ellipsoid phantom, and their geometry");
  parser->add_option("-o,--output", command->output, "The projection stack")->required();
  AddList(*parser, "--size", command->size, 2, "Detector pixels, U,V")->check(Count());
  AddList(*parser, "--spacing", command->spacing, 2, "Detector pixel pitch, U,V");
  CLI::Option* radius =
      parser->add_option("--radius", command->radius, "The Shepp-Logan head's radius")
          ->check(CLI::PositiveNumber)
          ->capture_default_str();
  parser
      ->add_option("--ellipsoid", command->ellipsoids,
                   "DENSITY,CX,CY,CZ,AX,AY,AZ[,DEGREES]; repeat it to build your own phantom")
      ->delimiter(',')
      ->excludes(radius);
  AddScanOptions(*parser, *command);
}

void AddFdk(CLI::App& app) {
  const auto [parser, command] = AddCommand<FdkCommand>(app, "fdk", "Reconstruct a cone-beam scan");
  FdkOptions& options = command->options;
  parser->add_option("-g,--geometry", command->geometry, "RTK's geometry XML")->required();
  parser->add_option("-p,--path", command->folder, "The folder with the projections")->required();
  parser->add_option("-r,--regexp", command->pattern, "A regular expression for their names")
      ->required();
  parser->add_option("-o,--output", command->output, "The volume")->required();
  AddChoice(*parser, "--sort", command->order,
            {{"natural", itk::FileOrder::kNatural}, {"text", itk::FileOrder::kText}},
            "The files' order [natural: 2 before 10]");
  AddList(*parser, "--size", command->size, 3, "Voxels, X,Y,Z; y is the rotation axis")
      ->check(Count());
  AddList(*parser, "--spacing", command->spacing, 3, "Voxel pitch, X,Y,Z");
  AddList(*parser, "--origin", command->origin, 3, "The first voxel's centre [a centred volume]");
  AddList(*parser, "--newspacing", command->new_spacing, 3, "Replaces the projections' spacing");
  AddList(*parser, "--neworigin", command->new_origin, 3, "Replaces the projections' origin");
  parser->add_option("--i0", options.i0, "What a uint16 pixel reads through air [65535]");
  parser->add_flag("--nolineint", options.line_integrals, "Take no logarithm of uint16 pixels");
  parser->add_flag("--nodisplaced", options.ignore_displacement,
                   "Accept a displaced detector as it is");
  parser->add_option("--hann", options.hann, "A Hann window's cut-off; 1 is Nyquist [0: none]");
  AddChoice(*parser, "--fft", options.fft,
            {{"clfft", FftEngine::kClFft}, {"vkfft", FftEngine::kVkFft}},
            "The FFT library [vkfft on a GPU, else clfft]");
  AddDevice(*parser, command->device);
}

void AddDemons(CLI::App& app) {
  const auto [parser, command] =
      AddCommand<DemonsCommand>(app, "demons", "Register two images with ITK's demons method");
  parser->add_option("--fixed", command->fixed, "The image that stays")->required();
  parser->add_option("--moving", command->moving, "The image that is deformed")->required();
  parser->add_option("--iterations", command->iterations, "How many to run")
      ->check(CLI::Range(0, 1 << 30, ""))
      ->capture_default_str();
  parser->add_option("--field", command->field, "The displacement field, on the fixed grid");
  parser->add_option("-o,--output", command->output,
                     "The moving image, warped onto the fixed grid");
  AddDevice(*parser, command->device);
}

void AddRotate(CLI::App& app) {
  const auto [parser, command] =
      AddCommand<RotateCommand>(app, "rotate", "Turn the object in an image about its centre");
  parser->add_option("input", command->input, "The image")->required();
  parser->add_option("-o,--output", command->output, "The rotated image")->required();
  AddList(*parser, "--angles", command->angles, 3, "AX,AY,AZ in degrees: about x, then y, then z")
      ->required();
  AddChoice(*parser, "--interpolation", command->options.interpolation,
            {{"linear", Interpolation::kLinear}, {"nearest", Interpolation::kNearest}},
            "How values between voxels are found [linear]");
  parser->add_option("--fill", command->options.fill, "The value outside the input")
      ->capture_default_str();
  AddDevice(*parser, command->device);
}

int Run(int argc, char** argv) {
  CLI::App app("Cone-beam reconstruction, registration and rotation on any OpenCL device", "voxcl");
  app.set_version_flag("--version", VOXCL_VERSION);
  app.require_subcommand(0, 1);
  for (const auto add : {AddDevices, AddDemo, AddSimulate, AddFdk, AddDemons, AddRotate}) add(app);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& done) {
    return app.exit(done);
  } catch (const CLI::ParseError& error) {
    std::cerr << "voxcl: error: " << error.what() << " (see --help)\n";
    return kUsageError;
  }
  if (!app.get_subcommands().empty()) return 0;
  std::cerr << app.help();
  return kUsageError;
}

}  // namespace
}  // namespace voxcl::cli

int main(int argc, char** argv) {
#ifndef _WIN32
  // PoCL prints a count of the warnings in clFFT's kernels, unless they are turned off.
  setenv("POCL_EXTRA_BUILD_FLAGS", "-w", 0);
#endif
  try {
    return voxcl::cli::Run(argc, argv);
  } catch (const std::bad_alloc&) {
    std::cerr << "voxcl: error: the computer has too little memory for images of this size\n";
  } catch (const std::exception& error) {
    std::cerr << "voxcl: error: " << error.what() << '\n';
  }
  return voxcl::cli::kFailure;
}
