#include "reconstruction/fdk_plan.h"

#include <algorithm>
#include <cmath>

#include "core/arithmetic.h"
#include "core/regions.h"
#include "core/require.h"
#include "reconstruction/ramp_spectrum.h"

namespace voxcl {
namespace {

ImageFormat StackOf(ImageFormat detector, std::size_t views) {
  detector.grid.size[2] = views;
  detector.grid.dimension = 3;
  return detector.Packed();
}

/// The corner voxels, as homogeneous points.
Eigen::Matrix<double, 4, 8> CornersOf(const Grid& grid) {
  const auto corners = CentredCorners(grid);
  return CentredIndexToPoint(grid).matrix() * Eigen::Matrix<double, 4, 8>::Map(corners[0].data());
}

/// The box around projected corners, in (u, v).
Eigen::AlignedBox2d ShadowOf(const Eigen::Matrix<double, 3, 8>& projected) {
  const Eigen::Matrix<double, 2, 8> corners = projected.colwise().hnormalized();
  return {corners.rowwise().minCoeff(), corners.rowwise().maxCoeff()};
}

void RequireSeen(const ScanPlan& scan, const Grid& volume) {
  const Eigen::AlignedBox2d detector(Eigen::Vector2d(-1, -1),
                                     Eigen::Vector2d(scan.width, scan.height));
  const auto corners = CornersOf(volume);
  bool seen = false;
  for (std::size_t view = 0; view < scan.projections.size(); ++view) {
    const Eigen::Matrix<double, 3, 8> projected = scan.projections[view] * corners;
    Require(projected.row(2).minCoeff() > 0,
            "the volume (size {}, spacing {}, origin {}) reaches the X-ray source of view {}; "
            "make it smaller",
            volume.size, volume.spacing, volume.origin, view);
    seen = seen || ShadowOf(projected).intersects(detector);
  }
  Require(seen, "the volume (size {}, spacing {}, origin {}) is off the detector in every view",
          volume.size, volume.spacing, volume.origin);
}

}  // namespace

FdkPlan::FdkPlan(const ScanGeometry& geometry, const ImageFormat& detector, const Grid& volume,
                 const FdkOptions& options)
    : stack(StackOf(detector, geometry.size())),
      volume(volume),
      options(options),
      scan(PlanScan(geometry, detector.grid, options)),
      correction(detector, options.correction),
      cross_axis(scan.lines.front().transposed != 0 ? 0 : 1) {
  RequireSeen(scan, volume);
  if (options.hann_y > 0) blur = HannTaps(options.hann_y, stack.grid.size[cross_axis]);
}

Band FdkPlan::BandOf(const Region& slab) const {
  // For interpolation, and for rounding on the device.
  constexpr double kSlack = 1.25;
  const auto corners = CornersOf(volume.Part(slab));
  Eigen::AlignedBox2d shadow;
  for (const Matrix34& projection : scan.projections) shadow.extend(ShadowOf(projection * corners));
  const auto pair_at = [&](double v) {
    return static_cast<std::size_t>(std::clamp(v, 0.0, static_cast<double>(scan.height - 1))) / 2;
  };
  return BandOfLines(2 * pair_at(shadow.min().y() - kSlack),
                     2 * pair_at(shadow.max().y() + kSlack) + 2);
}

Band FdkPlan::BandOfLines(std::size_t first, std::size_t end) const {
  // A slanted line's cubic taps, with one to spare, and then the neighbours of a repaired pixel.
  constexpr std::size_t kTaps = 3;
  constexpr std::size_t kRepair = 1;
  Band band{first, end - first, stack.grid.Whole()};
  const bool mixed = std::ranges::any_of(scan.lines, [&](const ViewLines& lines) {
    return lines.transposed != scan.lines.front().transposed;
  });
  if (mixed) return band;
  const std::size_t rows = stack.grid.size[cross_axis];
  const std::size_t first_row = first - std::min(first, scan.height - rows);
  Size3 margin{};
  margin[cross_axis] = kTaps + blur.size() + kRepair;
  band.pixels =
      Widened(Layers(band.pixels, cross_axis, first_row, end - first_row), margin, stack.grid.size);
  return band;
}

}  // namespace voxcl
