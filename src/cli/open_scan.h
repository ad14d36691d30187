#pragma once

#include <voxcl/itk/nikon_scan.h>

#include <filesystem>
#include <optional>
#include <vector>

#include "cli/commands.h"

namespace voxcl::cli {

/// A scan's files, with its geometry and correction worked out from them and from the options.
struct Scan {
  std::optional<NikonScan> nikon;
  std::vector<std::filesystem::path> inputs;  ///< Every image that is read.
  ProjectionFiles projections;
  ScanGeometry geometry;
  Correction correction;
};

/// Prints how the pixels are taken.
Scan OpenScan(const ScanArguments& arguments);

}  // namespace voxcl::cli
