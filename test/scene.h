#pragma once

#include <Eigen/Geometry>

#include "support.h"

namespace voxcl::test {

/// Any function of a point, or an affine map.
struct PointMap : std::function<Eigen::Vector3d(const Eigen::Vector3d&)> {
  using function::function;
  // NOLINTNEXTLINE(google-explicit-constructor): an affine map is such a function.
  PointMap(const Eigen::Affine3d& map)
      : function([map](const Eigen::Vector3d& point) { return map * point; }) {}
};

/// A made-up body around the origin, about 100 across: air of 0, and tissue from about 60 to 240
/// with a texture that never repeats. Each voxel shows the point to which `map` takes it, so `map`
/// is what registering this image to a plain one must find.
Image Scene(const ImageFormat& format, const PointMap& map = Eigen::Affine3d::Identity());

/// A grid of that size and spacing around the origin, turned about no axis.
Grid SceneGrid(const Size3& size, const Vector3& spacing);

/// A turn about no axis, or in 2D about z, and then a shift.
Eigen::Affine3d Pose(double degrees, const Eigen::Vector3d& shift, std::size_t dimension = 3);

/// A smooth deformation of up to `length` along each axis.
PointMap Bend(double length, std::size_t dimension = 3);

/// How far the field's points land from the map's, on average, where `counts` holds for both ends.
/// By default that is well inside the body.
bool IsDeep(const Eigen::Vector3d& point);
double MeanError(const Image& field, const PointMap& map,
                 const std::function<bool(const Eigen::Vector3d&)>& counts = IsDeep);

/// The image with each value replaced by a function of it and its point.
Image Edited(const Image& image, const std::function<double(double, const Eigen::Vector3d&)>& edit);

}  // namespace voxcl::test
