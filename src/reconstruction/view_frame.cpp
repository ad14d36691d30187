#include "reconstruction/view_frame.h"

#include "core/arithmetic.h"
#include "core/require.h"

namespace voxcl {
namespace {

Eigen::Vector3d SourceInView(const ViewGeometry& view) {
  return {view.source_offset_x, view.source_offset_y, view.source_to_isocentre};
}

}  // namespace

Eigen::Matrix3d RotationOf(const ViewGeometry& view) {
  return Turn(2, -view.in_plane_angle) * Turn(0, -view.out_of_plane_angle) *
         Turn(1, -view.gantry_angle);
}

Eigen::Vector3d SourceOf(const ViewGeometry& view) {
  return RotationOf(view).transpose() * SourceInView(view);
}

Matrix34 ProjectionOf(const ViewGeometry& view) {
  Matrix34 to_view;
  if (IsParallel(view)) {
    to_view << RotationOf(view),
        Eigen::Vector3d(-view.projection_offset_x, -view.projection_offset_y, 1);
    to_view.row(2).head<3>().setZero();
    return to_view;
  }
  to_view << RotationOf(view), -SourceInView(view);
  Eigen::Matrix3d camera = -view.source_to_detector * Eigen::Matrix3d::Identity();
  camera.col(2) << view.source_offset_x - view.projection_offset_x,
      view.source_offset_y - view.projection_offset_y, 1;
  return camera * to_view;
}

double SourceAngle(const ViewGeometry& view) {
  if (IsParallel(view)) return std::remainder(view.gantry_angle, 360.0) * kRadiansPerDegree;
  const Eigen::Vector3d source = SourceOf(view);
  return std::atan2(source.x(), source.z());
}

Eigen::Matrix3d PixelToRay(const ViewGeometry& view, const Grid& detector) {
  Eigen::Matrix3d map = Eigen::Matrix3d::Zero();
  map.topLeftCorner<2, 2>() = IndexToPoint(detector).linear().topLeftCorner<2, 2>();
  map.col(2) << detector.origin[0] + view.projection_offset_x,
      detector.origin[1] + view.projection_offset_y, 1;
  if (!IsParallel(view)) {
    map.col(2) -=
        Eigen::Vector3d(view.source_offset_x, view.source_offset_y, 1 + view.source_to_detector);
  }
  return map;
}

void RequireUsable(const ScanGeometry& geometry) {
  Require(!geometry.empty(), "the geometry has no views");
  for (std::size_t index = 0; index < geometry.size(); ++index) {
    const ViewGeometry& view = geometry[index];
    Require(ProjectionOf(view).allFinite(), "view {} has a parameter that is not finite", index);
    Require(
        IsParallel(view) == IsParallel(geometry.front()),
        "views 0 and {} mix a parallel beam (a source-to-detector distance of 0) with a cone beam",
        index);
    Require(IsParallel(view) || view.source_to_isocentre * view.source_to_detector > 0,
            "view {} has a source-to-isocentre distance of {} and a source-to-detector distance of "
            "{}; they must be non-zero and of one sign",
            index, view.source_to_isocentre, view.source_to_detector);
  }
}

std::array<double, 12> ViewGeometry::Matrix() const {
  std::array<double, 12> entries{};
  Eigen::Map<Eigen::Matrix<double, 3, 4, Eigen::RowMajor>>(entries.data()) = ProjectionOf(*this);
  return entries;
}

ScanGeometry CircularScan(const ViewGeometry& first, std::size_t views, double arc) {
  ScanGeometry geometry(views, first);
  for (std::size_t index = 0; index < views; ++index) {
    geometry[index].gantry_angle += arc * static_cast<double>(index) / static_cast<double>(views);
  }
  return geometry;
}

}  // namespace voxcl
