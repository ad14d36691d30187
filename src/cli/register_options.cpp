#include "cli/options.h"

namespace voxcl::cli {

void AddRegister(CLI::App& app) {
  const auto [parser, command] = AddCommand<RegisterCommand>(
      app, "register", "Register two images: rigid, affine, then deformable, with no tuning");
  RegistrationOptions& options = command->options;
  AddPair(*parser, *command);
  parser->add_option("--inverse", command->inverse, "The inverse field, on the moving grid");
  parser->add_option("--write-transform", command->transform_output,
                     "The rigid or affine part, as an ITK transform file [if that is all: --field "
                     "or -o, as .tfm]");
  parser->add_option(
      "--preview", command->preview,
      "A PNG of the fixed image in magenta and the moving one in green, before and after");
  parser->add_flag("--json", command->json, "Print the report as JSON");
  AddChoice(*parser, "--transform", options.transform, kTransformKinds,
            "Where to stop [deformable]");
  AddChoice(*parser, "--metric", options.metric, kMetrics,
            "Local correlation; MIND-SSC, for two modalities; or squared differences [lncc]");
  parser
      ->add_option("--stiffness", options.stiffness,
                   "Above 1 for a smoother field, below for finer detail")
      ->capture_default_str();
  CLI::Option* initial = parser
                             ->add_option("--initial-transform", command->initial_transform,
                                          "An ITK transform to start from, instead of searching")
                             ->excludes("--initial-field");
  parser
      ->add_flag("--align-centers", options.align_centres,
                 "Start with the centres together, whatever the headers' origins")
      ->excludes(initial, "--initial-field");
  AddDevice(*parser, command->device);
}

}  // namespace voxcl::cli
