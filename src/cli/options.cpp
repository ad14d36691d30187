#include "cli/options.h"

#include "core/host_memory.h"

namespace voxcl::cli {
namespace {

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

void AddSimulate(CLI::App& app) {
  const auto [parser, command] = AddCommand<SimulateCommand>(
      app, "simulate", "Write exact projections of an ellipsoid phantom, and their geometry");
  parser->add_option("-o,--output", command->output, "The projection stack")->required();
  AddList(*parser, "--size", command->size, 2, "Detector pixels, U,V")->check(AtLeast(1));
  AddList(*parser, "--spacing", command->spacing, 2, "Detector pixel pitch, U,V")
      ->check(AboveZero());
  CLI::Option* radius =
      parser->add_option("--radius", command->radius, "The Shepp-Logan head's radius")
          ->check(AboveZero())
          ->capture_default_str();
  parser
      ->add_option("--ellipsoid", command->ellipsoids,
                   "DENSITY,CX,CY,CZ,AX,AY,AZ[,DEGREES]; repeat it to build your own phantom")
      ->delimiter(',')
      ->excludes(radius);
  CLI::Option* existing = parser->add_option("-g,--geometry", command->geometry_input,
                                             "Read this RTK geometry instead of making one");
  parser
      ->add_option("--write-geometry", command->geometry_output,
                   "Where the geometry goes [the output, as .xml]")
      ->excludes(existing);
  parser->add_option("-n,--views", command->views, "Views along the arc")
      ->check(CLI::Range(1, 1000000))
      ->capture_default_str()
      ->excludes(existing);
  AddScanDescription(*parser, command->scan, existing);
  AddPreview(*parser, command->preview);
}

/// "nan" passes every check of a range. It means something only as a fill.
void RefuseNans(CLI::App& app) {  // NOLINT(misc-no-recursion)
  const auto check = [](const std::string& text) {
    return std::isnan(std::strtod(text.c_str(), nullptr)) ? text + " is not a number" : "";
  };
  const auto needs_number = [](CLI::Option* option) {
    return option->get_type_name().starts_with("FLOAT") && !option->check_lname("fill");
  };
  for (CLI::Option* option : app.get_options(needs_number)) option->check(check);
  for (CLI::App* command : app.get_subcommands(nullptr)) RefuseNans(*command);
}

}  // namespace

void AddCommands(CLI::App& app) {
  for (const auto add : {AddDevices, AddDemo, AddSimulate, AddFdk, AddRegister, AddDemons,
                         AddResampling, AddField, AddMeasuring})
    add(app);
  RefuseNans(app);
}

void AddDevice(CLI::App& parser, DeviceArguments& device) {
  parser
      .add_option("--device", device.selector,
                  "An index, a type (gpu, cpu) or part of a name. fdk also takes a list, or all")
      ->envname("VOXCL_DEVICE");
  const auto set_budget = [&device](const std::string& text) {
    device.options.max_memory = ParseBytes(text);
    if (!device.options.max_memory)
      throw CLI::ValidationError("--max-memory", "give a size such as 256M or 1.5G, not " + text);
  };
  parser
      .add_option_function<std::string>(
          "--max-memory", set_budget,
          "The most memory to use on a device, such as 256M or 2G [all]")
      ->type_name("SIZE")
      ->envname("VOXCL_MAX_MEMORY");
}

void AddPreview(CLI::App& parser, std::string& preview) {
  parser.add_option("--preview", preview, "A PNG with three orthogonal slices of the result");
}

void AddInterpolation(CLI::App& parser, ResampleOptions& options) {
  AddChoice(parser, "--interp,--interpolation", options.interpolation, kInterpolations,
            "How values between voxels are found; nearest for labels [linear]");
  parser.add_option("--fill", options.fill, "The value outside the input")->capture_default_str();
}

void AddPair(CLI::App& parser, PairArguments& command) {
  parser.add_option("--fixed", command.fixed, "The image that stays")->required();
  parser.add_option("--moving", command.moving, "The image that is deformed")->required();
  AddList(parser, "--volume", command.volumes, 2,
          "Which volume of 4D files, from 0; or FIXED,MOVING")
      ->check(AtLeast(0));
  parser.add_option("--fixed-mask", command.fixed_mask,
                    "Only where this is not 0 does the fixed image count");
  parser.add_option("--moving-mask", command.moving_mask, "The same for the moving image");
  parser.add_option("--initial-field", command.initial_field, "A field to start from, on any grid");
  parser.add_option("--field", command.field, "The displacement field, on the fixed grid");
  parser.add_option("-o,--output", command.output, "The moving image, warped onto the fixed grid");
  AddInterpolation(parser, command.resampling);
}

// The names with underscores are rtksimulatedgeometry's.
void AddScanDescription(CLI::App& parser, ScanDescription& scan, CLI::Option* geometry_file) {
  const auto add = [&](const char* name, auto& value, const char* help) {
    return parser.add_option(name, value, help)->group("A plain scan")->excludes(geometry_file);
  };
  const auto add_detail = [&](const char* name, double& value, const char* help) {
    add(name, value, help)->capture_default_str()->each([&scan](const std::string& /*text*/) {
      scan.has_angles_or_offsets = true;
    });
  };
  ViewGeometry& view = scan.first_view;
  add("--sid", scan.sid, "Source to isocentre");
  add("--sdd", scan.sdd, "Source to detector; 0 for a parallel beam");
  add_detail("--arc", scan.arc,
             "The views times their step, in degrees; negative for the other direction");
  add_detail("--first-angle,--first_angle", view.gantry_angle, "The first gantry angle");
  add_detail("--out-of-plane,--out_angle", view.out_of_plane_angle, "The out-of-plane angle");
  add_detail("--in-plane,--in_angle", view.in_plane_angle, "The detector's roll");
  add_detail("--source-x,--source_x", view.source_offset_x, "The source's offset in x");
  add_detail("--source-y,--source_y", view.source_offset_y, "The source's offset in y");
  add_detail("--detector-x,--proj_iso_x", view.projection_offset_x, "The detector's offset in x");
  add_detail("--detector-y,--proj_iso_y", view.projection_offset_y, "The detector's offset in y");
}

}  // namespace voxcl::cli
