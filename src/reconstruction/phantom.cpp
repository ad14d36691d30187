#include <voxcl/phantom.h>

#include <cmath>

#include "core/arithmetic.h"
#include "core/require.h"
#include "reconstruction/view_frame.h"

namespace voxcl {
namespace {

/// An ellipsoid as the map that makes it the unit sphere.
struct Sphere {
  Eigen::Affine3d from_world;
  double density;
};

std::vector<Sphere> ToSpheres(const Phantom& phantom) {
  std::vector<Sphere> spheres;
  for (const Ellipsoid& ellipsoid : phantom) {
    const Eigen::Vector3d axes = ToEigen(ellipsoid.semi_axes);
    const Eigen::Affine3d to_world =
        Eigen::Translation3d(ToEigen(ellipsoid.centre)) *
        Eigen::Affine3d(Turn(1, ellipsoid.degrees_about_y) * axes.asDiagonal());
    Require(
        to_world.matrix().allFinite() && std::isfinite(ellipsoid.density) && axes.minCoeff() > 0,
        "ellipsoid {} needs finite values and positive semi-axes", spheres.size() + 1);
    spheres.push_back({to_world.inverse(), ellipsoid.density});
  }
  return spheres;
}

/// A vector that changes evenly along a detector row.
struct AlongRow {
  Eigen::Vector3d first;
  Eigen::Vector3d step;
};

// In a sphere's frame a chord follows from the ray's distance to the centre. Either the rays'
// starts or their directions are constant along the row, so their moment changes evenly too.
void ProjectRow(const std::vector<Sphere>& spheres, const AlongRow& start,
                const AlongRow& direction, Eigen::Map<Eigen::ArrayXf> row) {
  const Eigen::ArrayXd i =
      Eigen::ArrayXd::LinSpaced(row.size(), 0, static_cast<double>(row.size() - 1));
  const auto squared_length = [&i](const AlongRow& vector) {
    return vector.first.squaredNorm() +
           i * (2 * vector.first.dot(vector.step) + i * vector.step.squaredNorm());
  };
  Eigen::ArrayXd sum = Eigen::ArrayXd::Zero(row.size());
  for (const Sphere& sphere : spheres) {
    const Eigen::Matrix3d linear = sphere.from_world.linear();
    const AlongRow eye{sphere.from_world * start.first, linear * start.step};
    const AlongRow ray{linear * direction.first, linear * direction.step};
    const AlongRow moment{eye.first.cross(ray.first),
                          eye.first.cross(ray.step) + eye.step.cross(ray.first)};
    const Eigen::ArrayXd length = squared_length(ray);
    const Eigen::ArrayXd depth = length - squared_length(moment);
    if (depth.maxCoeff() > 0) sum += 2 * sphere.density * depth.max(0).sqrt() / length;
  }
  row = (sum * squared_length(direction).sqrt()).cast<float>();
}

void ProjectView(const std::vector<Sphere>& spheres, const ViewGeometry& view, const Grid& detector,
                 float* pixels) {
  const bool parallel = IsParallel(view);
  const AlongRow shared{parallel ? RotationOf(view).row(2).transpose().eval() : SourceOf(view),
                        Eigen::Vector3d::Zero()};
  const Eigen::Matrix3d to_ray = RotationOf(view).transpose() * PixelToRay(view, detector);
  const std::size_t width = detector.size[0];
  for (std::size_t row = 0; row < detector.size[1]; ++row) {
    const AlongRow own{to_ray * Eigen::Vector3d(0, static_cast<double>(row), 1), to_ray.col(0)};
    ProjectRow(spheres, parallel ? own : shared, parallel ? shared : own,
               {pixels + row * width, static_cast<Eigen::Index>(width)});
  }
}

}  // namespace

Phantom SheppLogan(double radius) {
  // Kak and Slaney's table, with their z along the rotation axis.
  Phantom phantom{
      {1.0, {0, 0, 0}, {0.69, 0.9, 0.92}, 0},
      {-0.8, {0, 0, 0}, {0.6624, 0.88, 0.874}, 0},
      {-0.2, {-0.22, -0.25, 0}, {0.41, 0.21, 0.16}, -108},
      {-0.2, {0.22, -0.25, 0}, {0.31, 0.22, 0.11}, -72},
      {0.1, {0, -0.25, 0.35}, {0.21, 0.5, 0.25}, 0},
      {0.1, {0, -0.25, 0.1}, {0.046, 0.046, 0.046}, 0},
      {0.1, {-0.08, -0.25, -0.65}, {0.046, 0.02, 0.023}, 0},
      {0.1, {0.06, -0.25, -0.65}, {0.046, 0.02, 0.023}, -90},
      {0.1, {0.06, 0.625, -0.105}, {0.056, 0.1, 0.04}, -90},
      {-0.1, {0, 0.625, 0.1}, {0.056, 0.1, 0.056}, 0},
  };
  for (Ellipsoid& ellipsoid : phantom) {
    for (double& coordinate : ellipsoid.centre) coordinate *= radius;
    for (double& length : ellipsoid.semi_axes) length *= radius;
  }
  return phantom;
}

Image Project(const Phantom& phantom, const ScanGeometry& geometry, const Grid& detector,
              const Progress& progress) {
  RequireUsable(geometry);
  const std::vector<Sphere> spheres = ToSpheres(phantom);
  Grid grid = detector;
  grid.dimension = 3;
  grid.size[2] = geometry.size();
  Image stack({grid});
  // Threads meet only as often as progress is reported, which matters on a busy machine.
  constexpr std::size_t kReports = 16;
  const std::size_t step = progress ? DivideUp(geometry.size(), kReports) : geometry.size();
  for (std::size_t first = 0; first < geometry.size(); first += step) {
    const std::size_t end = std::min(first + step, geometry.size());
#pragma omp parallel for schedule(dynamic)
    for (std::size_t view = first; view < end; ++view) {
      ProjectView(spheres, geometry[view], grid,
                  stack.Data<float>() + view * grid.size[0] * grid.size[1]);
    }
    if (progress) progress(end, geometry.size());
  }
  return stack;
}

Image Draw(const Phantom& phantom, const Grid& grid) {
  const std::vector<Sphere> spheres = ToSpheres(phantom);
  Image image({grid});
  const Eigen::Affine3d to_point = IndexToPoint(grid);
#pragma omp parallel for
  for (std::size_t voxel = 0; voxel < grid.VoxelCount(); ++voxel) {
    const std::size_t row = voxel / grid.size[0];
    const Eigen::Matrix<std::size_t, 3, 1> index(voxel % grid.size[0], row % grid.size[1],
                                                 row / grid.size[1]);
    const Eigen::Vector3d point = to_point * index.cast<double>();
    double density = 0;
    for (const Sphere& sphere : spheres) {
      if ((sphere.from_world * point).squaredNorm() <= 1) density += sphere.density;
    }
    image.Data<float>()[voxel] = static_cast<float>(density);
  }
  return image;
}

}  // namespace voxcl
