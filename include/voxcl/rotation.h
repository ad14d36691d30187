#pragma once

#include <voxcl/export.h>
#include <voxcl/resampler.h>

#include <optional>

namespace voxcl {

struct RotationOptions {
  /// Right-handed turns about the physical x axis, then y, then z.
  Vector3 degrees{0, 0, 0};
  Interpolation interpolation = Interpolation::kLinear;
  /// The value of voxels that come from outside the input. The pixel type must be able to hold it.
  double fill = 0;
  /// A right-handed turn by `angle` degrees about `axis`, after those of `degrees`.
  Vector3 axis{0, 0, 1};
  double angle = 0;
  /// The physical point that stays where it is. Unset: the image's centre.
  std::optional<Vector3> centre;
  /// Gives the output the size and origin with which nothing is cut off.
  bool expand = false;
};

/// Turns the object in an image. The output has the input's pixel type; integers are rounded to
/// nearest.
class VOXCL_EXPORT Rotation {
 public:
  Rotation(Device device, const RotationOptions& options);

  /// The input's grid, unless the options expand it.
  [[nodiscard]] Grid OutputGrid(const Grid& input) const;

  [[nodiscard]] DeviceImage Run(const DeviceImage& input) const;
  void Run(const DeviceImage& input, const DeviceImage& output) const;

  [[nodiscard]] Image Run(const ImageView& input) const;
  void Run(const ImageView& input, const MutableImageView& output) const;
  void Run(const ImageSource& input, const ImageTarget& output) const;

  /// The OpenCL C source of the resampling kernels.
  static const char* GetOpenCLSource();

 private:
  [[nodiscard]] ImageFormat Placed(ImageFormat output, const ImageFormat& input) const;

  Resampler resampler_;
  RotationOptions options_;
};

}  // namespace voxcl
