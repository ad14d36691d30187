#include "scene.h"

#include <cmath>
#include <random>

namespace voxcl::test {
namespace {

Eigen::Vector3d ToEigen(const Vector3& point) { return {point[0], point[1], point[2]}; }

/// 1 on the body's surface.
double Radius(const Eigen::Vector3d& point) {
  return point.cwiseQuotient(Eigen::Vector3d(52, 44, 48)).norm();
}

/// Wave vectors, and phases as their fourth entry. Wavelengths run from 12 to 50.
std::vector<Eigen::Vector4d> TextureWaves() {
  std::mt19937 random(7);
  const auto next = [&] { return static_cast<double>(random()) / 0x1p31 - 1; };
  std::vector<Eigen::Vector4d> waves(24);
  for (Eigen::Vector4d& wave : waves) {
    for (double& entry : wave) entry = next();
    wave.head<3>() *= (0.32 + 0.2 * next()) / wave.head<3>().norm();
    wave.w() *= 3;
  }
  return waves;
}

}  // namespace

Image Scene(const ImageFormat& format, const PointMap& map) {
  const std::vector<Eigen::Vector4d> waves = TextureWaves();
  std::vector<double> values;
  for (const Vector3& own : Points(format.grid)) {
    const Eigen::Vector3d point = map(ToEigen(own));
    double texture = 0;
    for (const Eigen::Vector4d& wave : waves) texture += std::sin(wave.dot(point.homogeneous()));
    values.push_back((150 + 90 * std::tanh(texture / 6)) /
                     (1 + std::exp(30 * (Radius(point) - 1))));
  }
  return FromValues(format, values);
}

Grid SceneGrid(const Size3& size, const Vector3& spacing) {
  Grid grid = ObliqueGrid(size, size[2] == 1 ? 2 : 3);
  grid.spacing = spacing;
  grid.origin = {};
  const auto half = [&](std::size_t axis) { return (1 - static_cast<double>(size[axis])) / 2; };
  grid.origin = grid.PointAt({half(0), half(1), half(2)});
  return grid;
}

Eigen::Affine3d Pose(double degrees, const Eigen::Vector3d& shift, std::size_t dimension) {
  const Eigen::Vector3d axis =
      dimension == 3 ? Eigen::Vector3d(2, -1, 2) / 3 : Eigen::Vector3d(0, 0, 1);
  return Eigen::Translation3d(shift) * Eigen::AngleAxisd(degrees * std::acos(-1) / 180, axis);
}

PointMap Bend(double length, std::size_t dimension) {
  return [=](const Eigen::Vector3d& p) -> Eigen::Vector3d {
    return p + length * Eigen::Vector3d(std::sin(p.y() / 19 + p.x() / 31),
                                        std::cos(p.x() / 22 + p.z() / 25),
                                        dimension == 3 ? std::sin(p.sum() / 35) : 0);
  };
}

bool IsDeep(const Eigen::Vector3d& point) { return Radius(point) < 0.85; }

double MeanError(const Image& field, const PointMap& map,
                 const std::function<bool(const Eigen::Vector3d&)>& counts) {
  const std::size_t dimension = field.GetGrid().dimension;
  const auto* displacement = field.Data<float>();
  double sum = 0;
  double count = 0;
  for (const Vector3& own : Points(field.GetGrid())) {
    Eigen::Vector3d landed = ToEigen(own);
    const Eigen::Vector3d truth = map(landed);
    const bool counted = counts(landed) && counts(truth);
    for (std::size_t axis = 0; axis < dimension; ++axis)
      landed[static_cast<Eigen::Index>(axis)] += *displacement++;
    if (!counted) continue;
    sum += (landed - truth).norm();
    ++count;
  }
  return sum / count;
}

Image Edited(const Image& image,
             const std::function<double(double, const Eigen::Vector3d&)>& edit) {
  std::vector<double> values = Values(image);
  const std::vector<Vector3> points = Points(image.GetGrid());
  for (std::size_t at = 0; at < values.size(); ++at)
    values[at] = edit(values[at], ToEigen(points[at]));
  return FromValues({image.GetGrid()}, values);
}

}  // namespace voxcl::test
