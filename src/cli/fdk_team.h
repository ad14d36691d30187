#pragma once

#include <voxcl/fdk.h>

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "cli/commands.h"
#include "cli/open_scan.h"
#include "cli/ranks.h"

namespace voxcl::cli {

/// The ranks that share one reconstruction, or this process alone. Each makes one part of the
/// volume, and sends it to the leader, which writes the file.
class FdkTeam {
 public:
  struct Outcome {
    FdkReport report;                 ///< Of all ranks.
    std::vector<std::string> shares;  ///< A line on each rank or device.
  };

  /// Only the leader prints from now on, apart from errors.
  FdkTeam();

  [[nodiscard]] bool Leads() const { return place_.rank == 0; }

  /// The ranks of one host take its devices in turn, and share the memory of one that several take.
  [[nodiscard]] std::vector<Device> OpenDevices(const DeviceArguments& given) const;

  /// Throws InvalidArgument unless this rank was given the leader's work.
  void RequireSameWork(const Scan& scan, const Grid& volume, const std::string& output) const;

  /// Gives all the geometry and the ring offsets that the leader found.
  void ShareCalibration(Scan& scan) const;

  /// Every rank calls this. The leader has the `file`, and gets the outcome.
  Outcome Reconstruct(const Fdk& fdk, const std::vector<Device>& devices,
                      const ImageSource& projections, const Grid& volume,
                      const ImageTarget* file) const;

 private:
  [[nodiscard]] std::optional<Region> ShareOf(const Grid& volume) const;
  [[nodiscard]] Outcome RunShare(const Fdk& fdk, const std::vector<Device>& devices,
                                 const ImageSource& projections, const ImageTarget& target) const;

  ranks::Place place_;
};

}  // namespace voxcl::cli
