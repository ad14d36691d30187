#include "reconstruction/scan_plan.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include "core/arithmetic.h"
#include "core/kernel.h"
#include "core/require.h"
#include "reconstruction/coverage.h"
#include "reconstruction/line_grid.h"
#include "reconstruction/view_frame.h"

namespace voxcl {
namespace {

// With a roll of 45 degrees or a half fan, offsets within such a view still fit an int.
constexpr std::size_t kMaxDetectorSide = 16384;

/// What a line has beyond its pixels, before and after them.
struct Margins {
  /// On a half fan's narrow side. The ramp spreads into this part, and voxels there need its
  /// values.
  std::array<std::size_t, 2> mirrored{};
  std::array<std::size_t, 2> pad{};

  [[nodiscard]] std::size_t Total(std::size_t end) const { return mirrored[end] + pad[end]; }
};

Margins MarginsOf(const LineGrid& bare, const Coverage& coverage, double pad) {
  const auto last = static_cast<double>(bare.pixels - 1);
  const auto padding = static_cast<std::size_t>(std::min(pad * (last + 1), last));
  Margins margins{{}, {padding, padding}};
  if (coverage.kind.half_fan) {
    const double reach = bare.PositionOf(-coverage.wide_side);
    const std::size_t end = reach < bare.Isocentre().x() ? 0 : 1;
    margins.mirrored[end] = static_cast<std::size_t>(
        std::ceil(std::clamp(end == 0 ? -reach : reach - last, 0.0, 2 * last)));
    margins.pad[end] = 0;
  }
  return margins;
}

// With the cosine that the kernel adds, this is the measure of the rays that a pixel stands for,
// over the pitch of the ramp's samples.
double ScaleOf(const ViewGeometry& view, const LineGrid& grid, double share) {
  const double sid = view.source_to_isocentre;
  const double magnification =
      IsParallel(view) ? 1
                       : std::abs(view.source_to_detector) * SourceOf(view).norm() / (sid * sid);
  return share * magnification / grid.to_ray.col(0).norm();
}

ViewLines Describe(const ViewGeometry& view, const LineGrid& grid, const Margins& margins,
                   const Coverage& coverage, std::size_t index) {
  const auto real = [](double value) { return static_cast<cl_float>(value); };
  const KernelMatrix rays = ToKernelMatrix(grid.to_ray);
  ViewLines lines{};
  lines.ray_across = rays[0];
  lines.ray_along = rays[1];
  lines.ray_along.s[3] = real(grid.depth);
  lines.lead = {{real(std::cos(grid.lead)), real(std::sin(grid.lead))}};
  lines.kept = {{Int(margins.pad[0]), Int(grid.width - margins.pad[1])}};
  lines.pad = {{Int(margins.pad[0]), Int(margins.pad[1])}};
  lines.scale = real(ScaleOf(view, grid, coverage.shares[index]));
  lines.slope = real(grid.slope);
  lines.offset = real(grid.offset);
  lines.progress = real(coverage.progress[index]);
  lines.overscan = real(coverage.overscan);
  lines.overlap = real(coverage.narrow_side);
  lines.first = Int(margins.Total(0));
  lines.transposed = grid.transposed ? 1 : 0;
  lines.cross_pixels = Int(grid.cross_pixels);
  return lines;
}

Matrix34 WindowOf(const LineGrid& grid, const ViewLines& lines) {
  // A detector of one row still has a plane that it sees.
  constexpr double kSlack = 0.01;
  const double kept = lines.kept.s[1] - 1 - lines.kept.s[0];
  const double rows = static_cast<double>(grid.cross_pixels - 1) + 2 * kSlack;
  Eigen::Matrix3d to_unit = Eigen::Matrix3d::Identity();
  to_unit.row(0) = Eigen::RowVector3d(1, 0, -lines.kept.s[0]) / kept;
  to_unit.row(1) = Eigen::RowVector3d(grid.slope, 1, grid.offset + kSlack) / rows;
  return to_unit * grid.projection;
}

}  // namespace

ScanPlan PlanScan(const ScanGeometry& geometry, const Grid& detector, const FdkOptions& options) {
  Require(std::max(detector.size[0], detector.size[1]) <= kMaxDetectorSide,
          "the projections have {} x {} pixels; the limit is {} a side", detector.size[0],
          detector.size[1], kMaxDetectorSide);
  const Coverage coverage = FindCoverage(geometry, detector, options);
  ScanPlan plan{coverage.kind};
  std::multimap<double, Matrix34> windows;
  for (std::size_t index = 0; index < geometry.size(); ++index) {
    const ViewGeometry& view = geometry[index];
    const Margins margins = MarginsOf(LineGrid(view, detector), coverage, options.pad);
    const LineGrid grid(view, detector, margins.Total(0), margins.Total(1));
    plan.width = std::max(plan.width, grid.width);
    plan.height = std::max(plan.height, RoundUp(grid.height, 2));
    plan.longest_pad = std::max({plan.longest_pad, margins.pad[0], margins.pad[1]});
    plan.lines.push_back(Describe(view, grid, margins, coverage, index));
    plan.projections.push_back(grid.projection);
    if (options.mask_field_of_view) {
      windows.emplace(coverage.progress[index], WindowOf(grid, plan.lines.back()));
    }
  }
  for (const auto& [angle, window] : windows) plan.windows.push_back(window);
  Require(plan.width * plan.height < std::numeric_limits<cl_int>::max() / 2,
          "with its roll and padding a filtered view has {} x {} values, which is too many",
          plan.width, plan.height);
  return plan;
}

}  // namespace voxcl
