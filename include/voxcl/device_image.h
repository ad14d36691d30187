#pragma once

#include <voxcl/device.h>
#include <voxcl/export.h>
#include <voxcl/image.h>

#include <memory>

namespace voxcl {

class Buffer;

/// An image in an OpenCL buffer. Copies refer to the same pixels, as copies of a pointer do.
/// Operations on device images are queued on the device's queue and may return before they finish.
class VOXCL_EXPORT DeviceImage {
 public:
  /// Allocates uninitialised pixels.
  DeviceImage(Device device, const ImageFormat& format);

  /// Copies `image` to the device. The host pixels may be reused as soon as this returns.
  DeviceImage(const Device& device, const ImageView& image);

  /// Uses the caller's buffer, which is retained. Throws InvalidArgument if it is too small,
  /// belongs to another context or has a bad pitch.
  DeviceImage(Device device, const ImageFormat& format, cl_mem buffer);

  [[nodiscard]] const Device& GetDevice() const { return device_; }
  [[nodiscard]] const ImageFormat& Format() const { return format_; }
  [[nodiscard]] const Grid& GetGrid() const { return format_.grid; }
  [[nodiscard]] cl_mem Memory() const;

  /// The same pixels, taken to lie on another grid of the same size.
  [[nodiscard]] DeviceImage PlacedOn(const Grid& grid) const;

  /// Waits for queued work and copies the pixels to the host.
  [[nodiscard]] Image Download() const;
  void Download(const MutableImageView& target) const;

 private:
  Device device_;
  ImageFormat format_;
  std::shared_ptr<Buffer> buffer_;
};

}  // namespace voxcl
