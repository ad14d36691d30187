#pragma once

#include <voxcl/scan_geometry.h>

#include "core/affine.h"

namespace voxcl {

/// How the lines of the ramp filter lie on one view's pixels. u runs along a line, perpendicular to
/// the projected rotation axis, and v counts the lines.
struct LineGrid {
  /// Lines are `before` and `after` values longer than the detector.
  LineGrid(const ViewGeometry& view, const Grid& detector, std::size_t before = 0,
           std::size_t after = 0);

  /// The signed angle between the ray at `u` and the one through the axis, on the isocentre's line.
  /// It grows in the direction in which the source moves when the gantry angle grows.
  [[nodiscard]] double FanAngleAt(double u) const;
  [[nodiscard]] double PositionOf(double fan_angle) const;

  /// The (u, v) of the isocentre.
  [[nodiscard]] Eigen::Vector2d Isocentre() const { return projection.col(3).hnormalized(); }

  bool transposed;  ///< Whether lines run down the image's columns.
  double slope;
  double offset;
  std::size_t pixels;        ///< The detector's, along a line.
  std::size_t cross_pixels;  ///< The detector's, across the lines.
  std::size_t width;
  std::size_t height;

  /// (u, v, 1) to the ray's components along the source's path and along the projected axis.
  Eigen::Matrix3d to_ray;
  /// The source's distance from the detector. A parallel beam gets one so large that no weight
  /// notices it, and its fan angles then measure the distance from the axis.
  double depth;
  double lead;  ///< The source's angle ahead of the gantry's.
  /// A point to (u w, v w, w), where w is its depth from the source over the isocentre's.
  Matrix34 projection;
};

}  // namespace voxcl
