#include <voxcl/demons.h>
#include <voxcl/field.h>
#include <voxcl/itk/image_file.h>

#include "cli/commands.h"
#include "cli/common.h"
#include "cli/inputs.h"
#include "cli/output.h"
#include "core/require.h"

namespace voxcl::cli {
namespace {

std::vector<std::size_t> IterationsOnEachLevel(const DemonsCommand& given) {
  const std::size_t counts = given.iterations.size();
  const std::size_t levels = given.levels.value_or(counts);
  Require(counts == 1 || counts == levels, "--levels is {}, but --iterations has {} counts", levels,
          counts);
  return counts == 1 ? std::vector(levels, given.iterations[0]) : given.iterations;
}

bool PrintIteration(const DemonsIteration& report) {
  fmt::print("level {} iteration {}: metric {:.6g}, RMS change {:.6g}\n", report.level + 1,
             report.iteration, report.statistics.metric, report.statistics.rms_change);
  return true;
}

DemonsOptions OptionsFor(const DemonsCommand& given, const Device& device, const Grid& grid) {
  DemonsOptions options = given.options;
  const std::vector<std::size_t> iterations = IterationsOnEachLevel(given);
  options.iterations = iterations[0];
  if (iterations.size() > 1) options.pyramid = HalvingPyramid(iterations);
  options.settings.field_sigma = PerAxis(given.field_sigma, grid, "--sigma");
  options.settings.update_sigma = PerAxis(given.update_sigma, grid, "--update-sigma");
  if (given.match_histograms) options.match_histograms = given.matching;
  if (!given.initial_field.empty())
    options.initial_field.emplace(device, ReadField(given.initial_field));
  if (!given.fixed_mask.empty()) options.fixed_mask.emplace(device, ReadScalars(given.fixed_mask));
  if (!given.moving_mask.empty())
    options.moving_mask.emplace(device, ReadScalars(given.moving_mask));
  if (given.verbose) {
    options.observer = PrintIteration;
  } else {
    options.progress = ProgressBar("Registering");
  }
  return options;
}

}  // namespace

void DemonsCommand::Run() const {
  Require(!(field + output + preview).empty(),
          "give --field, -o or --preview, or nothing is written");
  RequireDifferentFiles(field, output, "--field and -o");
  RequireApart(field, "--field", {fixed, moving, fixed_mask, moving_mask});
  RequireApart(preview, "--preview", {fixed, moving, fixed_mask, moving_mask});
  RequireApart(output, "-o", {fixed, initial_field, fixed_mask, moving_mask});
  const Device chosen(device);
  const auto volume = [this](std::size_t image) {
    return volumes.empty() ? std::nullopt : std::optional(Filled<2>(volumes)[image]);
  };
  const DeviceImage fixed_image(chosen, ReadScalars(fixed, volume(0)));
  const DeviceImage moving_image(chosen, ReadScalars(moving, volume(1)));
  const Grid& grid = fixed_image.GetGrid();
  if (!field.empty()) CheckWritable(field, FieldFormat(grid));
  const Output warped(output, preview, {grid, moving_image.Format().type});

  const DeviceImage displacements =
      Demons(chosen, OptionsFor(*this, chosen, grid)).Run(fixed_image, moving_image);
  if (!field.empty()) WriteImage(displacements.Download(), field);
  if (output.empty() && preview.empty()) return;
  warped.Write(Resampler(chosen, resampling).Warp(moving_image, displacements).Download());
}

}  // namespace voxcl::cli
