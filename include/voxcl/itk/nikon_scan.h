#pragma once

#include <voxcl/image.h>
#include <voxcl/itk/export.h>
#include <voxcl/scan_geometry.h>

#include <array>
#include <filesystem>
#include <string>

namespace voxcl {

/// What a Nikon .xtekct file says about its scan.
struct NikonScan {
  ViewGeometry first_view;
  std::size_t views = 0;
  double step_degrees = 0;
  std::array<std::size_t, 2> pixels{};
  std::array<double, 2> pixel_size{};
  double white_level = 0;
  Grid volume;
  /// A regular expression for the names of the projections.
  std::string pattern;
  /// Whether the file places the axis off centre. Its sign convention is not published, so the
  /// offset is not in `first_view`, and should be found from the data.
  bool axis_is_offset = false;
};

/// Throws FileError.
VOXCL_ITK_EXPORT NikonScan ReadNikonScan(const std::filesystem::path& path);

}  // namespace voxcl
