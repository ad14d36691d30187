#include <voxcl/phantom.h>

#include "cli/commands.h"
#include "cli/common.h"
#include "cli/output.h"
#include "core/extension.h"
#include "core/require.h"
#include "core/staged_file.h"

namespace voxcl::cli {
namespace {

constexpr double kSid = 1000;
constexpr double kSdd = 1500;

Phantom ParsePhantom(const std::vector<std::vector<double>>& ellipsoids) {
  Phantom phantom;
  for (const std::vector<double>& values : ellipsoids) {
    Require(values.size() == 7 || values.size() == 8,
            "--ellipsoid takes DENSITY,CX,CY,CZ,AX,AY,AZ and an optional angle, but got {} values",
            values.size());
    phantom.push_back({values[0],
                       {values[1], values[2], values[3]},
                       {values[4], values[5], values[6]},
                       values.size() == 8 ? values[7] : 0});
  }
  return phantom;
}

}  // namespace

ScanGeometry ScanDescription::Views(std::size_t count, double default_sid,
                                    double default_sdd) const {
  ViewGeometry view = first_view;
  view.source_to_isocentre = sid.value_or(default_sid);
  view.source_to_detector = sdd.value_or(default_sdd);
  return CircularScan(view, count, arc);
}

void SimulateCommand::Run() const {
  const bool new_geometry = geometry_input.empty();
  const ScanGeometry geometry =
      new_geometry ? scan.Views(views, kSid, kSdd) : ReadGeometry(geometry_input);
  const Phantom phantom = ellipsoids.empty() ? SheppLogan(radius) : ParsePhantom(ellipsoids);
  const auto pixels = Filled<2>(size);
  const auto pitch = Filled<2>(spacing);
  Grid detector = Grid::Centred({pixels[0], pixels[1], geometry.size()}, {pitch[0], pitch[1], 1});
  detector.origin[2] = 0;
  const std::string scan_file =
      geometry_output.empty() ? WithExtension(output, ".xml").string() : geometry_output;
  RequireApart(
      {{"-o", output}, {"--preview", preview}, {"--write-geometry", new_geometry ? scan_file : ""}},
      {geometry_input});
  const Output stack(output, preview, {detector});
  if (new_geometry) const StagedFile writable(scan_file);

  stack.Write(Project(phantom, geometry, detector, ProgressBar("Projecting")));
  fmt::print("wrote {} views to {}\n", geometry.size(), output);
  if (!new_geometry) return;
  WriteGeometry(geometry, scan_file);
  fmt::print("wrote their geometry to {}\n", scan_file);
}

}  // namespace voxcl::cli
