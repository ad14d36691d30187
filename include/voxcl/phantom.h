#pragma once

#include <voxcl/export.h>
#include <voxcl/image.h>
#include <voxcl/progress.h>
#include <voxcl/scan_geometry.h>

#include <vector>

namespace voxcl {

struct Ellipsoid {
  double density = 1;  ///< Added to the densities of the ellipsoids that it overlaps.
  Vector3 centre{0, 0, 0};
  Vector3 semi_axes{1, 1, 1};
  double degrees_about_y = 0;
};

using Phantom = std::vector<Ellipsoid>;

/// The 3D Shepp-Logan head with Toft's higher contrasts. It fits in a sphere of `radius`, and its
/// well-known slice is the plane y = -radius / 4.
VOXCL_EXPORT Phantom SheppLogan(double radius);

/// The exact line integral through every pixel centre, as a float32 stack with one slice for each
/// view. Only the first two axes of `detector` count. This runs on the host, in double precision.
VOXCL_EXPORT Image Project(const Phantom& phantom, const ScanGeometry& geometry,
                           const Grid& detector, const Progress& progress = {});

/// The density at every voxel centre, as float32.
VOXCL_EXPORT Image Draw(const Phantom& phantom, const Grid& grid);

}  // namespace voxcl
