#pragma once

#include <voxcl/device_image.h>
#include <voxcl/export.h>
#include <voxcl/image_stream.h>

#include <array>

namespace voxcl {

/// Cubic is ITK's B-spline of order 3: it passes through the voxels, and can overshoot between
/// them.
enum class Interpolation { kNearest, kLinear, kCubic };

/// How a result becomes an integer, once it is clamped to the type's range. ITK cuts toward zero.
enum class Rounding { kNearest, kTowardZero };

struct ResampleOptions {
  Interpolation interpolation = Interpolation::kLinear;
  /// The value of voxels that come from outside the input. The output's type must hold it.
  double fill = 0;
  Rounding rounding = Rounding::kNearest;
};

/// Takes a physical point p to matrix * p + offset. In 2D the third row and column are not used.
struct Affine {
  std::array<double, 9> matrix{1, 0, 0, 0, 1, 0, 0, 0, 1};  ///< Row by row.
  Vector3 offset{0, 0, 0};
};

/// Resamples scalar images of any pixel type, in 2D or 3D. As in ITK, a transform or a field takes
/// points of the output to points of the input.
///
/// A new output has the input's pixel type. One that you supply may have another. Images on the
/// host go through the device in tiles that fit.
class VOXCL_EXPORT Resampler {
 public:
  explicit Resampler(Device device, const ResampleOptions& options = {});

  /// output(x) = input(transform(x)).
  [[nodiscard]] DeviceImage Run(const DeviceImage& input, const Affine& transform,
                                const Grid& output) const;
  void Run(const DeviceImage& input, const Affine& transform, const DeviceImage& output) const;
  [[nodiscard]] Image Run(const ImageView& input, const Affine& transform,
                          const Grid& output) const;
  void Run(const ImageView& input, const Affine& transform, const MutableImageView& output) const;
  void Run(const ImageSource& input, const Affine& transform, const ImageTarget& output) const;

  /// output(x) = input(x + field(x)), on the grid of the field (see field.h).
  [[nodiscard]] DeviceImage Warp(const DeviceImage& input, const DeviceImage& field) const;
  void Warp(const DeviceImage& input, const DeviceImage& field, const DeviceImage& output) const;
  [[nodiscard]] Image Warp(const ImageView& input, const ImageView& field) const;
  void Warp(const ImageView& input, const ImageView& field, const MutableImageView& output) const;
  void Warp(const ImageSource& input, const ImageSource& field, const ImageTarget& output) const;

  /// The OpenCL C source of the resampling kernels.
  static const char* GetOpenCLSource();

 private:
  Device device_;
  ResampleOptions options_;
};

}  // namespace voxcl
