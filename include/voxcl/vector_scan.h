#pragma once

#include <voxcl/export.h>
#include <voxcl/resampler.h>
#include <voxcl/scan_geometry.h>

#include <array>
#include <vector>

namespace voxcl {

/// One row of ASTRA's cone_vec geometry.
struct ViewVectors {
  Vector3 source;
  Vector3 detector;  ///< Its centre.
  Vector3 next_column;
  Vector3 next_row;
};

/// A scan that was given as vectors, in a world of its own.
struct VOXCL_EXPORT VectorScan {
  /// Throws InvalidArgument unless the sources lie near a circle, and all pixels are one rectangle.
  explicit VectorScan(const std::vector<ViewVectors>& views);

  /// The grid for a stack of `size`.
  [[nodiscard]] Grid Detector(const Size3& size) const;
  /// A volume's grid in the vectors' world, as Fdk takes it.
  [[nodiscard]] Grid InScan(const Grid& volume) const;

  ScanGeometry geometry;
  /// From the vectors' world to that of `geometry`, where the sources circle the y axis at y = 0.
  Affine to_scan;
  std::array<double, 2> pixel_size{};
  bool mirrored = false;  ///< Whether columns count against the direction that RTK gives them.
};

}  // namespace voxcl
