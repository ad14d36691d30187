#pragma once

#include <voxcl/device_image.h>
#include <voxcl/export.h>
#include <voxcl/image_stream.h>

namespace voxcl {

/// Replaces each voxel by the median of the box around it, as itk::MedianImageFilter does. Beyond
/// the image the nearest voxel repeats. A NaN counts as an extreme value.
class VOXCL_EXPORT MedianFilter {
 public:
  static constexpr std::size_t kLargestWindow = 65536;  ///< In voxels.

  /// The box has 2 * radius + 1 voxels along each axis on which the image has more than one.
  MedianFilter(Device device, const Size3& radius);
  explicit MedianFilter(Device device, std::size_t radius = 1)
      : MedianFilter(std::move(device), Size3{radius, radius, radius}) {}

  [[nodiscard]] DeviceImage Run(const DeviceImage& input) const;
  void Run(const DeviceImage& input, const DeviceImage& output) const;

  [[nodiscard]] Image Run(const ImageView& input) const;
  void Run(const ImageView& input, const MutableImageView& output) const;
  void Run(const ImageSource& input, const ImageTarget& output) const;

  /// The OpenCL C source of the median kernels.
  static const char* GetOpenCLSource();

 private:
  Device device_;
  Size3 radius_;
};

}  // namespace voxcl
