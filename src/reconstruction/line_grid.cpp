#include "reconstruction/line_grid.h"

#include <cmath>

#include "core/arithmetic.h"
#include "core/require.h"
#include "reconstruction/view_frame.h"

namespace voxcl {
namespace {

// A line that strays less than this many pixels over its length is a plain row or column.
constexpr double kNegligibleDrift = 1e-4;
// At 45 degrees, round-off must not choose differently from one view to the next.
constexpr double kPreferRows = 1 + 1e-9;
// In detector widths.
constexpr double kParallelDepth = 1e5;

Matrix34 PointToRay(const ViewGeometry& view) {
  const Eigen::Matrix3d unrolled = Turn(2, view.in_plane_angle) * RotationOf(view);
  Matrix34 to_ray;
  if (IsParallel(view)) {
    to_ray << unrolled.topRows<2>(), Eigen::Vector2d::Zero(), 0, 0, 0, 1;
    return to_ray;
  }
  to_ray << unrolled, -unrolled * SourceOf(view);
  return to_ray * view.source_to_detector / view.source_to_isocentre;
}

}  // namespace

LineGrid::LineGrid(const ViewGeometry& view, const Grid& detector, std::size_t before,
                   std::size_t after) {
  const Eigen::Matrix3d pixel_to_ray = Turn(2, view.in_plane_angle) * PixelToRay(view, detector);
  const Eigen::Vector2d ramp = pixel_to_ray.topLeftCorner<2, 2>().inverse().col(0);
  Require(ramp.allFinite(),
          "the projections' direction {} does not span the detector's plane; replace it "
          "(--newdirection)",
          detector.direction);
  transposed = std::abs(ramp.y()) > std::abs(ramp.x()) * kPreferRows;
  const int along = transposed ? 1 : 0;
  const int cross = 1 - along;
  pixels = detector.size[along];
  cross_pixels = detector.size[cross];
  width = before + pixels + after;

  const auto length = static_cast<double>(width - 1);
  slope = ramp[cross] / ramp[along];
  if (std::abs(slope) * length < kNegligibleDrift) slope = 0;
  const double extra_lines = std::ceil(std::abs(slope) * length);
  offset = slope > 0 ? -extra_lines : 0;
  height = cross_pixels + static_cast<std::size_t>(extra_lines);

  Eigen::Matrix3d to_pixel = Eigen::Matrix3d::Identity();
  to_pixel.row(along) << 1, 0, -static_cast<double>(before);
  to_pixel.row(cross) << slope, 1, offset;
  to_ray = pixel_to_ray * to_pixel;
  depth = IsParallel(view) ? kParallelDepth * std::abs(to_ray(0, 0)) * static_cast<double>(pixels)
                           : view.source_to_detector;
  lead = IsParallel(view) ? 0 : SourceAngle(view) - view.gantry_angle * kRadiansPerDegree;
  projection = to_ray.inverse() * PointToRay(view);
}

double LineGrid::FanAngleAt(double u) const {
  const double across = to_ray.row(0) * Eigen::Vector3d(u, Isocentre().y(), 1);
  return std::remainder(std::atan(across / depth) + lead, kPi);
}

double LineGrid::PositionOf(double fan_angle) const {
  const double across = depth * std::tan(fan_angle - lead);
  return (across - to_ray(0, 1) * Isocentre().y() - to_ray(0, 2)) / to_ray(0, 0);
}

}  // namespace voxcl
