#pragma once

#include <voxcl/device_image.h>
#include <voxcl/export.h>

namespace voxcl {

enum class Interpolation { kNearest, kLinear };

struct RotationOptions {
  /// Right-handed turns about the physical x axis, then y, then z.
  Vector3 degrees{0, 0, 0};
  Interpolation interpolation = Interpolation::kLinear;
  /// The value of voxels that come from outside the input. The pixel type must be able to hold it.
  double fill = 0;
};

/// Turns the object in an image about the image's centre. The output has the input's grid and
/// pixel type; integers are rounded to nearest.
class VOXCL_EXPORT Rotation {
 public:
  Rotation(Device device, const RotationOptions& options);

  [[nodiscard]] DeviceImage Run(const DeviceImage& input) const;
  void Run(const DeviceImage& input, const DeviceImage& output) const;

  [[nodiscard]] Image Run(const ImageView& input) const;
  void Run(const ImageView& input, const MutableImageView& output) const;

  /// The OpenCL C source of the resampling kernels.
  static const char* GetOpenCLSource();

 private:
  Device device_;
  RotationOptions options_;
};

}  // namespace voxcl
