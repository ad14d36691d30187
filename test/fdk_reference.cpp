#include "fdk_reference.h"

#include <Eigen/Geometry>
#include <algorithm>
#include <cmath>
#include <numbers>

#include "support.h"

namespace voxcl::test {
namespace {

using Eigen::Index;
using Matrix = Eigen::Matrix<double, 3, 4, Eigen::RowMajor>;
constexpr double kPi = std::numbers::pi;

Matrix MatrixOf(const ViewGeometry& view) { return Matrix(view.Matrix().data()); }

// The source is the one point that the matrix cannot project.
Eigen::Vector3d Source(const ViewGeometry& view) {
  const Matrix matrix = MatrixOf(view);
  return -matrix.leftCols<3>().inverse() * matrix.col(3);
}

double SourceAngle(const ViewGeometry& view) {
  return std::atan2(Source(view).x(), Source(view).z());
}

double Arc(const ScanGeometry& geometry, const ViewGeometry& view) {
  double ahead = 2 * kPi;
  double behind = 2 * kPi;
  for (const ViewGeometry& other : geometry) {
    if (&other == &view) continue;
    const double turn = std::fmod(SourceAngle(other) - SourceAngle(view) + 4 * kPi, 2 * kPi);
    ahead = std::min(ahead, turn);
    behind = std::min(behind, 2 * kPi - turn);
  }
  return (ahead + behind) / 2;
}

double Cubic(double distance) {
  const double d = std::abs(distance);
  if (d < 1) return 1.5 * d * d * d - 2.5 * d * d + 1;
  return d < 2 ? -0.5 * d * d * d + 2.5 * d * d - 4 * d + 2 : 0;
}

/// One view, filtered along the lines cross = line + slope * along, for every whole `line`.
class FilteredView {
 public:
  FilteredView(Eigen::ArrayXXd pixels, const Grid& detector, const ViewGeometry& view, double arc)
      : view_(view), pixels_(std::move(pixels)) {
    to_plane_.linear() << detector.direction[0], detector.direction[1], detector.direction[3],
        detector.direction[4];
    to_plane_.linear() *= Eigen::Vector2d(detector.spacing.data()).asDiagonal();
    to_plane_.translation() = Eigen::Vector2d(detector.origin.data());
    const double roll = view.in_plane_angle * kPi / 180;
    ramp_ = {std::cos(roll), -std::sin(roll)};
    Eigen::Vector2d step = to_plane_.linear().inverse() * ramp_;
    if (std::abs(step.y()) > std::abs(step.x())) {
      pixels_.transposeInPlace();
      to_plane_.linear().col(0).swap(to_plane_.linear().col(1));
      std::swap(step.x(), step.y());
    }
    slope_ = step.y() / step.x();
    const double sid = view.source_to_isocentre;
    Filter(arc * std::abs(view.source_to_detector) * Source(view).norm() / (2 * sid * sid),
           1 / std::abs(step.x()));
  }

  [[nodiscard]] double At(const Eigen::Vector2d& point) const {
    const Eigen::Vector2d pixel = to_plane_.inverse() * point;
    const Eigen::Array2d at(pixel.x(),
                            pixel.y() - slope_ * pixel.x() + static_cast<double>(Margin()));
    double sum = 0;
    for (const int corner : {0, 1, 2, 3}) {
      const Eigen::Array2d node = at.floor() + Eigen::Array2d(corner % 2, corner >> 1);
      const auto along = static_cast<Index>(node.x());
      const auto line = static_cast<Index>(node.y());
      if (along < 0 || along >= lines_.rows() || line < 0 || line >= lines_.cols()) continue;
      sum += (1 - (at - node).abs()).prod() * lines_(along, line);
    }
    return sum;
  }

 private:
  /// More lines than the slope needs, on each side.
  [[nodiscard]] Index Margin() const {
    return static_cast<Index>(std::abs(slope_) * static_cast<double>(pixels_.rows())) + 2;
  }

  [[nodiscard]] double Cross(Index along, Index line) const {
    return static_cast<double>(line - Margin()) + slope_ * static_cast<double>(along);
  }

  [[nodiscard]] double Weighted(Index along, double cross) const {
    double value = 0;
    for (auto row = static_cast<Index>(std::floor(cross)) - 1; static_cast<double>(row) < cross + 2;
         ++row) {
      value += Cubic(cross - static_cast<double>(row)) *
               pixels_(along, std::clamp<Index>(row, 0, pixels_.cols() - 1));
    }
    const double sdd = view_.source_to_detector;
    const Eigen::Vector2d ray = to_plane_ * Eigen::Vector2d(along, cross) +
                                Eigen::Vector2d(view_.projection_offset_x - view_.source_offset_x,
                                                view_.projection_offset_y - view_.source_offset_y);
    const double lead = SourceAngle(view_) - view_.gantry_angle * kPi / 180;
    return value * (sdd * std::cos(lead) - ray.dot(ramp_) * std::sin(lead)) /
           std::hypot(sdd, ray.norm());
  }

  void Filter(double factor, double pitch) {
    const Index width = pixels_.rows();
    Eigen::MatrixXd ramp = Eigen::MatrixXd::Identity(width, width) / 4;
    for (Index distance = 1; distance < width; distance += 2) {
      const double tap = -1 / std::pow(kPi * static_cast<double>(distance), 2);
      ramp.diagonal(distance).setConstant(tap);
      ramp.diagonal(-distance).setConstant(tap);
    }
    const Index count = pixels_.cols() + 2 * Margin();
    const Eigen::MatrixXd weighted = Eigen::MatrixXd::NullaryExpr(
        width, count, [&](Index along, Index line) { return Weighted(along, Cross(along, line)); });
    const Eigen::ArrayXXd covered =
        Eigen::ArrayXXd::NullaryExpr(width, count, [&](Index along, Index line) {
          const double cross = Cross(along, line);
          return std::clamp(std::min(cross + 1, static_cast<double>(pixels_.cols()) - cross), 0.0,
                            1.0);
        });
    lines_ = factor / pitch * (ramp * weighted).array() * covered;
  }

  ViewGeometry view_;
  Eigen::ArrayXXd pixels_;
  Eigen::Affine2d to_plane_ = Eigen::Affine2d::Identity();
  Eigen::Vector2d ramp_;
  double slope_ = 0;
  Eigen::ArrayXXd lines_;
};

}  // namespace

std::vector<double> ReferenceFdk(const ImageView& projections, const ScanGeometry& geometry,
                                 const Grid& volume) {
  const Grid& detector = projections.format.grid;
  const auto width = static_cast<Index>(detector.size[0]);
  const auto height = static_cast<Index>(detector.size[1]);
  const std::vector<double> pixels = Values(projections);
  const std::vector<Vector3> points = Points(volume);
  std::vector<double> sums(points.size());
  for (std::size_t index = 0; index < geometry.size(); ++index) {
    const ViewGeometry& view = geometry[index];
    const FilteredView filtered(
        Eigen::ArrayXXd::Map(&pixels[index * width * height], width, height), detector, view,
        Arc(geometry, view));
    const Matrix matrix = MatrixOf(view);
    for (std::size_t voxel = 0; voxel < points.size(); ++voxel) {
      const Eigen::Vector3d projected =
          matrix * Eigen::Vector3d(points[voxel].data()).homogeneous();
      sums[voxel] += std::pow(view.source_to_isocentre / projected.z(), 2) *
                     filtered.At(projected.hnormalized());
    }
  }
  return sums;
}

}  // namespace voxcl::test
