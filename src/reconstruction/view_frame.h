#pragma once

#include <voxcl/scan_geometry.h>

#include "core/affine.h"

namespace voxcl {

/// World axes to the view's own, in which the detector is a plane of constant z.
Eigen::Matrix3d RotationOf(const ViewGeometry& view);

Eigen::Vector3d SourceOf(const ViewGeometry& view);

Matrix34 ProjectionOf(const ViewGeometry& view);

/// Takes (i, j, 1) of a projection image to the ray from the source to that pixel, in the view's
/// own axes.
Eigen::Matrix3d PixelToRay(const ViewGeometry& view, const Grid& detector);

/// Throws InvalidArgument unless there are views, and all are finite cone beams.
void RequireConeBeam(const ScanGeometry& geometry);

}  // namespace voxcl
