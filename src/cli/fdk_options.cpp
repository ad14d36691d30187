#include "cli/options.h"

namespace voxcl::cli {
namespace {

/// Puts the options that `add` creates under one heading of the help.
template <class Add>
void InGroup(CLI::App& parser, const char* heading, Add&& add) {
  parser.option_defaults()->group(heading);
  add();
  parser.option_defaults()->group("Options");
}

void AddSource(CLI::App& parser, ScanArguments& scan) {
  CLI::Option* file =
      parser.add_option("-g,--geometry", scan.geometry, "RTK's geometry XML, or a Nikon .xtekct");
  parser.add_option("-p,--path", scan.folder, "The folder with the projections");
  parser.add_option("-r,--regexp", scan.pattern, "A regular expression for their names");
  AddChoice(parser, "--sort", scan.order,
            {{"natural", FileOrder::kNatural}, {"text", FileOrder::kText}},
            "The files' order [natural: 2 before 10]");
  parser
      .add_flag_callback(
          "--nsort", [&scan] { scan.order = FileOrder::kNumeric; },
          "Sort by the number that the submatch starts with")
      ->excludes("--sort");
  parser.add_option("--submatch", scan.submatch, "The group of the match to sort by")
      ->check(AtLeast(0));
  AddScanDescription(parser, scan.description, file);
}

void AddDetector(CLI::App& parser, ScanArguments& scan) {
  CLI::Option* centred =
      AddList(parser, "--pixel-size", scan.pixel_size, 2, "The pitch of a centred detector")
          ->check(AboveZero());
  AddList(parser, "--newspacing", scan.new_spacing, 3, "Replaces the projections' spacing")
      ->check(AboveZero())
      ->excludes(centred);
  AddList(parser, "--neworigin", scan.new_origin, 3, "Replaces their origin");
  AddList(parser, "--newdirection", scan.new_direction, 9, "Replaces their direction, row by row")
      ->expected(9);
  parser.add_option("--component", scan.read.component, "The channel to take")->check(AtLeast(0));
  AddList(parser, "--lowercrop", scan.lower_crop, 3,
          "Pixels, pixels and views to drop at the start")
      ->check(AtLeast(0));
  AddList(parser, "--uppercrop", scan.upper_crop, 3, "The same at the end")->check(AtLeast(0));
  AddList(parser, "--radius", scan.median_radius, 3, "The radius of a conditional median, U,V")
      ->check(AtLeast(0));
  parser
      .add_option("--multiplier", scan.read.median_threshold,
                  "Its threshold, in standard deviations")
      ->capture_default_str();
  AddList(parser, "--binning", scan.binning, 3, "Pixels to average, U,V")->check(AtLeast(1));
}

void AddIntensity(CLI::App& parser, FdkCommand& command) {
  Correction& correction = command.scan.correction;
  CLI::Option* i0 =
      parser.add_option("--i0", correction.i0, "What a pixel reads through air [0: estimated]");
  CLI::Option* level =
      parser.add_option("--idark", correction.dark_level, "What it reads with no beam");
  CLI::Option* flat =
      parser.add_option("--flat", command.scan.flats, "Images of air, which are averaged")
          ->excludes(i0);
  CLI::Option* dark =
      parser.add_option("--dark", command.scan.darks, "Images with no beam, which are averaged")
          ->excludes(level);
  parser
      .add_flag("--nolineint", correction.line_integrals, "The pixels are line integrals already")
      ->excludes(i0, level, flat, dark);
  AddList(parser, "--wpc", correction.water_polynomial, 16, "Water precorrection: c0,c1,...");
  parser.add_flag("--find-center", command.find_centre,
                  "Find the detector's offset across the axis from the data");
  parser.add_flag("--rings", command.rings, "Suppress ring artefacts");
}

void AddFilter(CLI::App& parser, FdkOptions& options) {
  AddChoice(parser, "--window", options.window, kRampWindows, "The ramp's window [ram-lak]");
  parser.add_option("--cutoff", options.cut_off, "Where it ends; 1 is Nyquist")
      ->capture_default_str();
  const auto hann = [&options](double cut_off) {
    if (cut_off == 0) return;
    options.window = RampWindow::kHann;
    options.cut_off = cut_off;
  };
  parser.add_option_function<double>("--hann", hann, "A Hann window with this cut-off [0: none]")
      ->excludes("--window", "--cutoff");
  parser.add_option("--hannY", options.hann_y, "The same along the rotation axis");
  parser.add_option("--pad", options.pad,
                    "Continue truncated rows by this fraction of their length");
  parser.add_option("--short", options.short_scan_gap, "The least gap of a short scan, in degrees")
      ->capture_default_str();
  parser.add_flag("--limited-angle", options.limited_angle, "Go on with an arc that is too short");
  parser.add_flag_callback(
      "--nodisplaced", [&options] { options.half_fan = false; }, "Apply no half-fan weights");
  AddChoice(parser, "--fft", options.fft, kFftEngines,
            "The FFT library [vkfft on a GPU, else clfft]");
}

void AddVolume(CLI::App& parser, FdkCommand& command) {
  VolumeArguments& volume = command.volume;
  parser.add_option("-o,--output", command.output, "The volume")->required();
  AddList(parser, "--size,--dimension", volume.size, 3,
          "Voxels, X,Y,Z; y is the rotation axis [256]")
      ->check(AtLeast(1));
  AddList(parser, "--spacing", volume.spacing, 3, "Voxel pitch, X,Y,Z [1]")->check(AboveZero());
  AddList(parser, "--origin", volume.origin, 3, "The first voxel's centre [a centred volume]");
  AddList(parser, "--direction", volume.direction, 9, "The volume's direction, row by row")
      ->expected(9);
  parser.add_option("--like", volume.like, "Take all four from this image");
  parser.add_flag("--fov-mask", command.options.mask_field_of_view,
                  "Set voxels that some views miss to air");
  parser.add_option("--hounsfield", command.options.water,
                    "Write Hounsfield units, given water's attenuation");
  parser.add_option("--write-geometry", command.geometry_output,
                    "Write the geometry that was used, for RTK");
  AddPreview(parser, command.preview);
}

void AddRtkCompatibility(CLI::App& parser, FdkCommand& command) {
  parser.add_option("--hardware", command.hardware, "cuda picks a GPU and cpu a CPU")
      ->check(CLI::IsMember({"cpu", "cuda"}));
  parser.add_flag("-v,--verbose", command.verbose, "Print the volume's grid, and who did what");
  parser.add_flag("-l,--lowmem")->description("No effect: the work is always cut to fit");
  for (const char* name : {"-d,--divisions", "--subsetsize"})
    parser.add_option(name, "No effect")->check(AtLeast(1));
  for (const auto& [name, feature] : {std::pair{"--signal", "motion compensation"},
                                      {"--dvf", "motion compensation"},
                                      {"--spr", "scatter correction"},
                                      {"--nonneg", "scatter correction"},
                                      {"--airthres", "scatter correction"}}) {
    const std::string refusal = std::string(feature) + " is not supported";
    parser.add_option(name, refusal)->check([refusal](const std::string& /*value*/) {
      return std::string(refusal);
    });
  }
}

}  // namespace

void AddFdk(CLI::App& app) {
  const auto added =
      AddCommand<FdkCommand>(app, "fdk", "Reconstruct a cone-beam, fan-beam or parallel-beam scan");
  CLI::App& parser = *added.first;
  FdkCommand& command = *added.second;
  AddDevice(parser, command.device);
  InGroup(parser, "The scan", [&] { AddSource(parser, command.scan); });
  InGroup(parser, "The detector", [&] { AddDetector(parser, command.scan); });
  InGroup(parser, "Intensity", [&] { AddIntensity(parser, command); });
  InGroup(parser, "Weights and filter", [&] { AddFilter(parser, command.options); });
  InGroup(parser, "The volume", [&] { AddVolume(parser, command); });
  InGroup(parser, "For rtkfdk's command lines", [&] { AddRtkCompatibility(parser, command); });
}

}  // namespace voxcl::cli
