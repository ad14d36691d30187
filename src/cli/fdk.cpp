#include <voxcl/itk/image_file.h>
#include <voxcl/scan_survey.h>

#include "cli/commands.h"
#include "cli/common.h"
#include "cli/fdk_team.h"
#include "cli/open_scan.h"
#include "cli/output.h"
#include "core/require.h"
#include "core/staged_file.h"

namespace voxcl::cli {
namespace {

Grid VolumeOf(const VolumeArguments& given, const Scan& scan) {
  constexpr std::size_t kDefaultSize = 256;
  if (!given.like.empty()) {
    const Grid grid = ReadImageFormat(given.like, 0).grid;
    Require(grid.dimension == 3, "--like needs a 3D image, but {} is 2D", given.like);
    return grid;
  }
  Grid grid = scan.nikon ? scan.nikon->volume : Grid{{kDefaultSize, kDefaultSize, kDefaultSize}};
  if (!given.size.empty()) {
    // A Nikon scan's volume keeps its extent at any size.
    if (scan.nikon) {
      const double zoom = static_cast<double>(grid.size[0]) / static_cast<double>(given.size[0]);
      for (double& pitch : grid.spacing) pitch *= zoom;
    }
    grid.size = Filled<3>(given.size);
  }
  if (!given.spacing.empty()) grid.spacing = Filled<3>(given.spacing);
  // A fan beam sees one slice.
  const Size3& detector = scan.projections.Format().grid.size;
  if (std::min(detector[0], detector[1]) == 1 && given.size.size() < 2) grid.size[1] = 1;
  grid = Grid::Centred(grid.size, grid.spacing);
  grid.origin = Overlaid(given.origin, grid.origin);
  grid.direction = Overlaid(given.direction, grid.direction);
  ImageFormat{grid}.Validate();
  return grid;
}

void ProtectInputs(const FdkCommand& command, const Scan& scan) {
  std::vector<std::string> inputs{command.volume.like};
  for (const std::filesystem::path& input : scan.inputs) inputs.push_back(input.string());
  RequireApart({{"-o", command.output, 0},
                {"--preview", command.preview},
                {"--write-geometry", command.geometry_output}},
               inputs);
  if (!command.geometry_output.empty()) const StagedFile writable(command.geometry_output);
}

void Calibrate(const FdkCommand& command, const Device& device, Scan& scan) {
  const bool find_centre = command.find_centre || (scan.nikon && scan.nikon->axis_is_offset);
  if (!find_centre && !command.rings) return;
  const ScanSurvey survey = SurveyScan(device, scan.projections.Source(), scan.geometry,
                                       scan.correction, ProgressBar("Surveying"));
  if (command.rings) scan.correction.offsets = std::make_shared<const Image>(survey.RingOffsets());
  if (!find_centre) return;
  scan.geometry = ShiftedAcrossAxis(scan.geometry, survey.FindCentre());
  fmt::print("centre: the detector's offset across the axis is {:.4g}\n",
             OffsetAcrossAxis(scan.geometry));
}

void PrintKind(const ScanKind& kind, std::size_t views) {
  fmt::print("scan: {} views over {:.4g} degrees{}{}{}\n", views, kind.arc_degrees,
             kind.parallel ? ", parallel beam" : "",
             kind.short_scan ? ", with Parker's short-scan weights" : "",
             kind.half_fan ? ", with half-fan weights" : "");
}

DeviceArguments DevicesOf(const FdkCommand& command) {
  if (command.hardware.empty()) return command.device;
  return {command.hardware == "cuda" ? "gpu" : "cpu", command.device.options};
}

void PrintSetUp(const std::vector<Device>& devices, const Grid& volume) {
  for (const Device& device : devices) fmt::print("device: {}\n", device.Info().name);
  fmt::print("volume: size {}, spacing {}, origin {}\n", volume.size, volume.spacing,
             volume.origin);
}

/// `file` is null on all ranks but the leader.
void Reconstruct(const FdkCommand& command, const FdkTeam& team, Scan& scan, const Grid& volume,
                 const ImageTarget* file) {
  const std::vector<Device> devices = team.OpenDevices(DevicesOf(command));
  if (command.verbose) PrintSetUp(devices, volume);
  if (team.Leads()) Calibrate(command, devices.front(), scan);
  team.ShareCalibration(scan);

  FdkOptions options = command.options;
  options.correction = scan.correction;
  options.progress = ProgressBar("Reconstructing");
  const Fdk fdk(devices, scan.geometry, options);
  PrintKind(fdk.Classify(scan.projections.Format().grid), scan.geometry.size());
  std::fflush(stdout);
  const FdkTeam::Outcome outcome =
      team.Reconstruct(fdk, devices, scan.projections.Source(), volume, file);
  if (command.verbose) fmt::print("{}\n", fmt::join(outcome.shares, "\n"));
  if (const std::size_t repaired = outcome.report.RepairedPixels()) {
    fmt::print("repaired: {} dead or non-finite pixel(s)\n", repaired);
  }
}

}  // namespace

void FdkCommand::Run() const {
  const FdkTeam team;
  Scan opened = OpenScan(scan);
  const Grid grid = VolumeOf(volume, opened);
  team.RequireSameWork(opened, grid, output);
  if (!team.Leads()) return Reconstruct(*this, team, opened, grid, nullptr);
  ProtectInputs(*this, opened);
  Output(output, preview, {grid}).Write([&](const ImageTarget& file) {
    Reconstruct(*this, team, opened, grid, &file);
  });
  if (!geometry_output.empty()) WriteGeometry(opened.geometry, geometry_output);
}

}  // namespace voxcl::cli
