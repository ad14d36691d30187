#pragma once

#include <voxcl/device_image.h>
#include <voxcl/export.h>
#include <voxcl/resampler.h>

#include <vector>

namespace voxcl {

// A displacement field u takes the point x to x + u(x). As in ITK, it has one component for each
// dimension, in physical units along the world axes. It is float32 or float64, and results are
// float32. Between voxels it is linear, and beyond its grid it has the value of the nearest edge.

/// The format of a float32 field on `grid`.
inline ImageFormat FieldFormat(const Grid& grid) {
  return {grid, PixelType::kFloat32, grid.dimension};
}

/// Throws InvalidArgument unless `format` is a field's. `role` names it in the message.
VOXCL_EXPORT void RequireField(const ImageFormat& format, const std::string& role);

/// The same field on another grid.
VOXCL_EXPORT DeviceImage ResampleField(const DeviceImage& field, const Grid& grid);
/// In tiles that fit.
VOXCL_EXPORT Image ResampleField(const Device& device, const ImageView& field, const Grid& grid);

/// The field, on the grid of `first`, that moves a point by `first` and then by `second`. Warping
/// an image with it is warping with `second`, and the result of that with `first`.
VOXCL_EXPORT DeviceImage ComposeFields(const DeviceImage& first, const DeviceImage& second);

/// The field on `grid` that takes x + field(x) back to x, to a thousandth of a voxel. Where `field`
/// folds, no such thing exists, and this is the nearest that was found.
VOXCL_EXPORT DeviceImage InvertField(const DeviceImage& field, const Grid& grid);

/// The same for a field that ends with `linear`, as a Registration's does. That part is inverted
/// exactly, so it may mirror, and it goes on beyond the field's grid.
VOXCL_EXPORT DeviceImage InvertField(const DeviceImage& field, const Grid& grid,
                                     const Affine& linear);

/// By what factor the field changes volume around each voxel. It folds where this is not positive.
VOXCL_EXPORT DeviceImage JacobianDeterminant(const DeviceImage& field);

/// Each point moved by the field. This runs on the host, in double precision.
VOXCL_EXPORT std::vector<Vector3> DisplacePoints(const ImageView& field,
                                                 std::vector<Vector3> points);

}  // namespace voxcl
