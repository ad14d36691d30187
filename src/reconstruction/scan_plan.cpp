#include "reconstruction/scan_plan.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/arithmetic.h"
#include "core/require.h"
#include "reconstruction/view_frame.h"

namespace voxcl {
namespace {

// Keeps every offset within a view in an int, even at a roll of 45 degrees.
constexpr std::size_t kMaxDetectorSide = 16384;

double SourceAngle(const ViewGeometry& view) {
  const Eigen::Vector3d source = SourceOf(view);
  return std::atan2(source.x(), source.z());
}

// Few views make wide gaps too, but a short scan has one that stands out.
void RequireFullCircle(std::vector<double> gaps) {
  constexpr double kShortScanGap = 20 * kRadiansPerDegree;
  constexpr double kStandsOut = 2.5;
  if (gaps.size() < 2) return;
  std::partial_sort(gaps.begin(), gaps.begin() + 2, gaps.end(), std::greater<>());
  Require(gaps[0] < kShortScanGap || gaps[0] <= kStandsOut * gaps[1],
          "the views cover only {:.4g} degrees, and short scans are not supported; gantry angles "
          "are in degrees and must go around the circle",
          360 - gaps[0] / kRadiansPerDegree);
}

/// The arc that each view stands for: half of the way to each of its neighbours.
std::vector<double> ArcsOf(const ScanGeometry& geometry) {
  const std::size_t count = geometry.size();
  std::vector<std::pair<double, std::size_t>> sorted;
  for (std::size_t view = 0; view < count; ++view) {
    sorted.emplace_back(SourceAngle(geometry[view]), view);
  }
  std::sort(sorted.begin(), sorted.end());
  std::vector<double> gaps(count);
  std::vector<double> arcs(count);
  for (std::size_t at = 0; at < count; ++at) {
    const auto& [angle, view] = sorted[at];
    const auto& [next_angle, next_view] = sorted[(at + 1) % count];
    gaps[at] = next_angle - angle + (at + 1 == count ? 2 * kPi : 0);
    arcs[view] += gaps[at] / 2;
    arcs[next_view] += gaps[at] / 2;
  }
  RequireFullCircle(gaps);
  return arcs;
}

/// How a view's filtered lines lie on its pixels.
struct LineGrid {
  bool transposed;
  double slope;
  double offset;
  std::size_t width;
  std::size_t height;
  /// (u, v, 1) to the ray, in the view's axes with the roll taken out.
  Eigen::Matrix3d to_ray;
};

LineGrid LayLines(const ViewGeometry& view, const Grid& detector) {
  // A line that strays less than this many pixels over its length is a plain row or column.
  constexpr double kNegligibleDrift = 1e-4;
  const Eigen::Matrix3d pixel_to_ray = Turn(2, view.in_plane_angle) * PixelToRay(view, detector);
  const Eigen::Vector2d ramp = pixel_to_ray.topLeftCorner<2, 2>().inverse().col(0);
  Require(ramp.allFinite(), "the projections' direction {} does not span the detector's plane",
          detector.direction);

  LineGrid lines{};
  // At 45 degrees, round-off must not choose differently from one view to the next.
  lines.transposed = std::abs(ramp.y()) > std::abs(ramp.x()) * (1 + 1e-9);
  const int along = lines.transposed ? 1 : 0;
  const int cross = 1 - along;
  lines.width = detector.size[along];
  const auto length = static_cast<double>(lines.width - 1);
  const double slope = ramp[cross] / ramp[along];
  lines.slope = std::abs(slope) * length < kNegligibleDrift ? 0 : slope;
  const double extra_lines = std::ceil(std::abs(lines.slope) * length);
  lines.offset = lines.slope > 0 ? -extra_lines : 0;
  lines.height = detector.size[cross] + static_cast<std::size_t>(extra_lines);

  Eigen::Matrix3d to_pixel = Eigen::Matrix3d::Identity();
  to_pixel.row(along) << 1, 0, 0;
  to_pixel.row(cross) << lines.slope, 1, lines.offset;
  lines.to_ray = pixel_to_ray * to_pixel;
  return lines;
}

// The weight is the cosine between a ray and the direction from the source to the axis, times the
// view's share of the circle, over the pitch of the ramp's samples.
ViewLines WeighLines(const ViewGeometry& view, const LineGrid& lines, double arc) {
  const double sid = view.source_to_isocentre;
  const double sdd = view.source_to_detector;
  const double lead = SourceAngle(view) - view.gantry_angle * kRadiansPerDegree;
  const double scale =
      arc * std::abs(sdd) * SourceOf(view).norm() / (2 * sid * sid) / lines.to_ray.col(0).norm();
  const KernelMatrix rays = ToKernelMatrix(lines.to_ray);
  ViewLines result{rays[0],
                   rays[1],
                   {{static_cast<cl_float>(scale * sdd * std::cos(lead)),
                     static_cast<cl_float>(-scale * std::sin(lead))}},
                   static_cast<cl_float>(lines.slope),
                   static_cast<cl_float>(lines.offset),
                   lines.transposed ? 1 : 0};
  result.ray_along.s[3] = static_cast<cl_float>(sdd);
  return result;
}

Matrix34 ProjectionToLines(const ViewGeometry& view, const LineGrid& lines) {
  const Eigen::Matrix3d unrolled = Turn(2, view.in_plane_angle) * RotationOf(view);
  Matrix34 to_ray;
  to_ray << unrolled, -unrolled * SourceOf(view);
  return lines.to_ray.inverse() * to_ray * view.source_to_detector / view.source_to_isocentre;
}

void RequireCentred(double displacement, const Grid& detector) {
  constexpr double kHalfFanDisplacement = 0.1;
  const Vector3 centred = Grid::Centred(detector.size, detector.spacing).origin;
  Require(
      std::abs(displacement) < kHalfFanDisplacement,
      "the rotation axis is {:.0f}% of the detector's width from its centre. If the images lack "
      "their geometry, give their spacing and origin: they now have spacing {:g},{:g} and origin "
      "{:g},{:g}, where a centred origin is {:g},{:g}. Half-fan scans are not supported, but if "
      "the "
      "object fits on the detector in every view, ignore the displacement (--nodisplaced)",
      100 * std::abs(displacement), detector.spacing[0], detector.spacing[1], detector.origin[0],
      detector.origin[1], centred[0], centred[1]);
}

}  // namespace

ScanPlan PlanScan(const ScanGeometry& geometry, const Grid& detector, const FdkOptions& options) {
  Require(std::max(detector.size[0], detector.size[1]) <= kMaxDetectorSide,
          "the projections have {} x {} pixels; the limit is {} a side", detector.size[0],
          detector.size[1], kMaxDetectorSide);
  const std::vector<double> arcs = ArcsOf(geometry);
  ScanPlan plan;
  double displacement = 0;
  for (std::size_t index = 0; index < geometry.size(); ++index) {
    const LineGrid lines = LayLines(geometry[index], detector);
    plan.width = std::max(plan.width, lines.width);
    plan.height = std::max(plan.height, RoundUp(lines.height, 2));
    plan.lines.push_back(WeighLines(geometry[index], lines, arcs[index]));
    plan.projections.push_back(ProjectionToLines(geometry[index], lines));
    const double isocentre_u = plan.projections.back()(0, 3);
    displacement += (isocentre_u + 0.5) / static_cast<double>(lines.width) - 0.5;
  }
  if (!options.ignore_displacement) {
    RequireCentred(displacement / static_cast<double>(geometry.size()), detector);
  }
  return plan;
}

}  // namespace voxcl
