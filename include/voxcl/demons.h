#pragma once

#include <voxcl/device_image.h>
#include <voxcl/export.h>
#include <voxcl/progress.h>

namespace voxcl {

struct DemonsOptions {
  std::size_t iterations = 10;
  Progress progress;  ///< Counts iterations.
};

/// Deformable registration as ITK's DemonsRegistrationFilter does it with its defaults.
///
/// The images are both 2D or both 3D, and may differ in size, geometry and pixel type. The result
/// is a field u on the fixed grid such that moving(x + u(x)) matches fixed(x). It has one float32
/// component for each dimension, in physical units, and the same bits on every run on one device.
class VOXCL_EXPORT Demons {
 public:
  explicit Demons(Device device, DemonsOptions options = {});

  [[nodiscard]] DeviceImage Run(const DeviceImage& fixed, const DeviceImage& moving) const;
  void Run(const DeviceImage& fixed, const DeviceImage& moving, const DeviceImage& field) const;

  [[nodiscard]] Image Run(const ImageView& fixed, const ImageView& moving) const;

  /// The format of the field that registration to a fixed image on `grid` gives.
  static ImageFormat FieldFormat(const Grid& grid);

  /// The OpenCL C source of the demons kernels.
  static const char* GetOpenCLSource();

 private:
  Device device_;
  DemonsOptions options_;
};

}  // namespace voxcl
