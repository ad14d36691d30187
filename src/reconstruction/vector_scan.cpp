#include <voxcl/vector_scan.h>

#include <Eigen/Eigenvalues>
#include <cmath>

#include "core/affine.h"
#include "core/arithmetic.h"
#include "core/require.h"

namespace voxcl {
namespace {

// Relative errors that come from rounding or calibration.
constexpr double kRounding = 1e-3;
constexpr double kWobble = 0.02;

/// Turns the normal of the points' plane to y, exactly if it is a coordinate axis.
Eigen::Matrix3d TurnToAxis(const Eigen::Matrix3Xd& points) {
  const Eigen::Matrix3Xd spread = points.colwise() - points.rowwise().mean();
  Eigen::SelfAdjointEigenSolver<Eigen::Matrix3d> moments;
  Eigen::Vector3d normal = moments.computeDirect(spread * spread.transpose()).eigenvectors().col(0);
  Eigen::Index nearest = 0;
  const double alignment = normal.cwiseAbs().maxCoeff(&nearest);
  if (normal[nearest] < 0) normal = -normal;
  if (alignment > std::cos(kRounding))
    return nearest == 0 ? Turn(2, 90) : Turn(0, nearest == 1 ? 0 : -90);
  const Eigen::Vector3d pivot = normal.cross(Eigen::Vector3d::UnitY());
  return Eigen::AngleAxisd(std::acos(normal.y()), pivot.normalized()).toRotationMatrix();
}

/// Of a circle around y. Its equation is linear in the centre, and so is solved by least squares.
Eigen::Vector3d CircleCentre(const Eigen::Matrix3Xd& points) {
  const Eigen::Vector3d mean = points.rowwise().mean();
  Eigen::Matrix2d moments = Eigen::Matrix2d::Zero();
  Eigen::Vector2d skew = Eigen::Vector2d::Zero();
  for (const auto& point : points.colwise()) {
    const Eigen::Vector2d across(point.x() - mean.x(), point.z() - mean.z());
    moments += across * across.transpose();
    skew += across * across.squaredNorm() / 2;
  }
  const Eigen::Vector2d centre = moments.inverse() * skew;
  return mean + Eigen::Vector3d(centre.x(), 0, centre.y());
}

Eigen::Affine3d FitOrbit(const std::vector<ViewVectors>& views) {
  Eigen::Matrix3Xd sources(3, views.size());
  for (Eigen::Index view = 0; view < sources.cols(); ++view)
    sources.col(view) = ToEigen(views[view].source);
  Eigen::Affine3d to_scan(TurnToAxis(sources));
  to_scan.pretranslate(-CircleCentre(to_scan * sources));

  const Eigen::Matrix3Xd orbit = to_scan * sources;
  const Eigen::ArrayXd radii = orbit.colwise().norm();
  const double wobble =
      std::max((radii - radii.mean()).abs().maxCoeff(), orbit.row(1).cwiseAbs().maxCoeff());
  Require(wobble <= kWobble * radii.mean(),
          "the sources of the vectors do not lie on a circle; helical and other orbits are not "
          "supported");
  return to_scan;
}

/// The detector's u, v and their cross product as rows.
Eigen::Matrix3d AxesOf(const ViewVectors& view, bool mirrored) {
  const Eigen::Vector3d u = ToEigen(view.next_column).normalized() * (mirrored ? -1 : 1);
  const Eigen::Vector3d normal = u.cross(ToEigen(view.next_row)).normalized();
  Eigen::Matrix3d axes;
  axes << u, normal.cross(u), normal;
  return axes.transpose();
}

bool FacesAway(const ViewVectors& view) {
  return AxesOf(view, false).row(2).dot(ToEigen(view.source) - ToEigen(view.detector)) < 0;
}

void RequirePixels(const VectorScan& scan, const ViewVectors& view, std::size_t index) {
  const Eigen::Vector3d u = ToEigen(view.next_column) / scan.pixel_size[0];
  const Eigen::Vector3d v = ToEigen(view.next_row) / scan.pixel_size[1];
  Require(std::abs(u.norm() - 1) < kRounding && std::abs(v.norm() - 1) < kRounding &&
              std::abs(u.dot(v)) < kRounding && FacesAway(view) == scan.mirrored,
          "the pixels of view {} are not rectangles of {:g} x {:g} that face the source as the "
          "first view's do",
          index, scan.pixel_size[0], scan.pixel_size[1]);
}

/// The inverse of RotationOf and of the offsets in view_frame.cpp.
ViewGeometry ToView(const ViewVectors& vectors, const Eigen::Affine3d& to_scan, bool mirrored) {
  const Eigen::Matrix3d axes = AxesOf(vectors, mirrored) * to_scan.linear().transpose();
  const Eigen::Vector3d source = axes * (to_scan * ToEigen(vectors.source));
  const Eigen::Vector3d detector = axes * (to_scan * ToEigen(vectors.detector));
  return {source.z(),
          source.z() - detector.z(),
          std::atan2(axes(2, 0), axes(2, 2)) / kRadiansPerDegree,
          -std::asin(axes(2, 1)) / kRadiansPerDegree,
          std::atan2(axes(0, 1), axes(1, 1)) / kRadiansPerDegree,
          source.x(),
          source.y(),
          detector.x(),
          detector.y()};
}

}  // namespace

VectorScan::VectorScan(const std::vector<ViewVectors>& views) {
  Require(views.size() >= 3, "an orbit needs at least 3 views, but the vectors have {}",
          views.size());
  pixel_size = {ToEigen(views[0].next_column).norm(), ToEigen(views[0].next_row).norm()};
  mirrored = FacesAway(views[0]);
  for (std::size_t index = 0; index < views.size(); ++index) {
    Require(AllFinite(views[index].source) && AllFinite(views[index].detector),
            "view {} has a position that is not finite", index);
    RequirePixels(*this, views[index], index);
  }
  const Eigen::Affine3d frame = FitOrbit(views);
  Eigen::Map<RowMajor3>(to_scan.matrix.data()) = frame.linear();
  to_scan.offset = FromEigen(frame.translation());
  for (const ViewVectors& view : views) geometry.push_back(ToView(view, frame, mirrored));
}

Grid VectorScan::Detector(const Size3& size) const {
  Grid grid = Grid::Centred(size, {pixel_size[0], pixel_size[1], 1});
  if (mirrored) {
    grid.direction[0] = -1;
    grid.origin[0] = -grid.origin[0];
  }
  return grid;
}

Grid VectorScan::InScan(const Grid& volume) const {
  const RowMajor3 turn(to_scan.matrix.data());
  Grid grid = volume;
  Eigen::Map<RowMajor3>(grid.direction.data()) = turn * RowMajor3(volume.direction.data());
  grid.origin = FromEigen(turn * ToEigen(volume.origin) + ToEigen(to_scan.offset));
  return grid;
}

}  // namespace voxcl
