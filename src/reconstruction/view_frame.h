#pragma once

#include <voxcl/scan_geometry.h>

#include "core/affine.h"

namespace voxcl {

inline bool IsParallel(const ViewGeometry& view) { return view.source_to_detector == 0; }

/// World axes to the view's own, in which the detector is a plane of constant z.
Eigen::Matrix3d RotationOf(const ViewGeometry& view);

Eigen::Vector3d SourceOf(const ViewGeometry& view);

/// Where the source is on its circle, in radians from -pi to pi.
double SourceAngle(const ViewGeometry& view);

Matrix34 ProjectionOf(const ViewGeometry& view);

/// Takes (i, j, 1) of a projection image to the ray from the source to that pixel, in the view's
/// own axes. For a parallel beam it gives (x, y, 1) of the pixel instead.
Eigen::Matrix3d PixelToRay(const ViewGeometry& view, const Grid& detector);

/// Throws InvalidArgument unless there are views, all finite and of one kind of beam.
void RequireUsable(const ScanGeometry& geometry);

}  // namespace voxcl
