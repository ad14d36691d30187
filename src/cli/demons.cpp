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

DemonsOptions SettingsFor(const DemonsCommand& given, const Grid& grid) {
  DemonsOptions options = given.options;
  const std::vector<std::size_t> iterations = IterationsOnEachLevel(given);
  options.iterations = iterations[0];
  if (iterations.size() > 1) options.pyramid = HalvingPyramid(iterations);
  options.settings.field_sigma = PerAxis(given.field_sigma, grid, "--sigma");
  options.settings.update_sigma = PerAxis(given.update_sigma, grid, "--update-sigma");
  if (given.match_histograms) options.match_histograms = given.matching;
  return options;
}

DemonsOptions OptionsFor(const DemonsCommand& given, const DevicePair& images) {
  DemonsOptions options = SettingsFor(given, images.fixed.GetGrid());
  if (!given.initial_field.empty())
    options.initial_field.emplace(images.fixed.GetDevice(), ReadField(given.initial_field));
  options.fixed_mask = images.fixed_mask;
  options.moving_mask = images.moving_mask;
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
  RequireApart({{"--field", field, 0}, {"-o", output, 1}, {"--preview", preview}},
               {initial_field, moving, fixed, fixed_mask, moving_mask});
  const DevicePair images =
      ReadPair(*this, [this](const Device& on, const ImageFormat& still, const ImageFormat& moved) {
        Demons(on, SettingsFor(*this, still.grid)).RequireRoom(still, moved);
      });
  const Device& chosen = images.fixed.GetDevice();
  const Grid& grid = images.fixed.GetGrid();
  if (!field.empty()) CheckWritable(field, FieldFormat(grid));
  const Output warped(output, preview, {grid, images.moving.Format().type});

  const DeviceImage displacements =
      Demons(chosen, OptionsFor(*this, images)).Run(images.fixed, images.moving);
  if (!field.empty()) WriteImage(displacements.Download(), field);
  if (output.empty() && preview.empty()) return;
  warped.Write(Resampler(chosen, resampling).Warp(images.moving, displacements).Download());
}

}  // namespace voxcl::cli
