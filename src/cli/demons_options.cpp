#include "cli/options.h"

namespace voxcl::cli {
namespace {

void AddSchedule(CLI::App& parser, DemonsCommand& command) {
  constexpr int kMostLevels = 10;
  AddList(parser, "--iterations", command.iterations, kMostLevels,
          "On each level; or one count for each, coarsest first")
      ->check(AtLeast(0));
  parser
      .add_option("--levels", command.levels, "Of the pyramid, each half the size of the next [1]")
      ->check(CLI::Range(1, kMostLevels));
  parser
      .add_option("--rms-stop", command.options.rms_stop,
                  "End a level once the RMS change is below this")
      ->capture_default_str();
  CLI::Option* match =
      parser.add_flag("--match-histograms", command.match_histograms,
                      "First match the moving image's intensities to the fixed one's");
  parser.add_option("--bins", command.matching.bins, "Of those histograms")
      ->check(AtLeast(1))
      ->capture_default_str()
      ->needs(match);
  parser.add_option("--match-points", command.matching.points, "The quantiles that are matched")
      ->check(AtLeast(0))
      ->capture_default_str()
      ->needs(match);
}

void AddSettings(CLI::App& parser, DemonsCommand& command) {
  DemonsSettings& settings = command.options.settings;
  AddChoice(parser, "--variant", settings.variant, kDemonsVariants,
            "Which of ITK's filters [classic]");
  AddChoice(parser, "--gradient", settings.gradient, kDemonsGradients,
            "What the force follows [fixed for classic, else symmetric]");
  AddList(parser, "--sigma", command.field_sigma, 3,
          "Smoothing of the field in voxels, or X,Y,Z; 0 for none");
  AddList(parser, "--update-sigma", command.update_sigma, 3, "The same for each update");
  parser
      .add_option("--kernel-error", settings.kernel_error,
                  "The share of a Gaussian that is cut off")
      ->capture_default_str();
  parser.add_option("--kernel-radius", settings.kernel_radius, "The largest radius of a Gaussian")
      ->check(AtLeast(1))
      ->capture_default_str();
  parser
      .add_option("--max-step", settings.max_step,
                  "The longest update in voxels; 0 for no limit. Not for classic")
      ->capture_default_str();
  parser
      .add_option("--threshold", settings.intensity_threshold, "Smaller differences exert no force")
      ->capture_default_str();
  parser.add_flag("--first-order", settings.first_order,
                  "For diffeomorphic: compose the update without its exponential");
}

}  // namespace

void AddDemons(CLI::App& app) {
  const auto [parser, command] =
      AddCommand<DemonsCommand>(app, "demons", "Register two images with ITK's demons methods");
  AddPair(*parser, *command);
  AddPreview(*parser, command->preview);
  AddSchedule(*parser, *command);
  AddSettings(*parser, *command);
  parser->add_flag("-v,--verbose", command->verbose,
                   "Print each iteration's metric and RMS change");
  AddDevice(*parser, command->device);
}

}  // namespace voxcl::cli
