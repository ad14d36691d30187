#pragma once

#include <voxcl/export.h>

#include <array>
#include <cstddef>
#include <filesystem>
#include <vector>

namespace voxcl {

/// The source and a flat detector for one view, as RTK describes them. The isocentre is the origin
/// and the gantry turns about y. Angles are in degrees; lengths share the images' unit.
struct VOXCL_EXPORT ViewGeometry {
  double source_to_isocentre = 0;
  double source_to_detector = 0;  ///< 0 for a parallel beam.
  double gantry_angle = 0;
  double out_of_plane_angle = 0;
  double in_plane_angle = 0;  ///< The detector's roll.
  double source_offset_x = 0;
  double source_offset_y = 0;
  double projection_offset_x = 0;
  double projection_offset_y = 0;

  /// RTK's 3 x 4 matrix, row by row, from a point to homogeneous detector coordinates.
  [[nodiscard]] std::array<double, 12> Matrix() const;
};

/// The views of a scan, in the order of its projections.
using ScanGeometry = std::vector<ViewGeometry>;

/// `views` copies of `first`, with gantry angles `arc / views` degrees apart.
VOXCL_EXPORT ScanGeometry CircularScan(const ViewGeometry& first, std::size_t views,
                                       double arc = 360);

/// Reads RTK's geometry XML, version 2 or 3. Throws FileError.
VOXCL_EXPORT ScanGeometry ReadGeometry(const std::filesystem::path& path);

/// Writes RTK's geometry XML, version 3. Throws FileError, and then leaves `path` as it was.
VOXCL_EXPORT void WriteGeometry(const ScanGeometry& geometry, const std::filesystem::path& path);

}  // namespace voxcl
