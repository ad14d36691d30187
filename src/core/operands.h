#pragma once

#include <voxcl/device_image.h>

#include <initializer_list>
#include <string>

namespace voxcl {

// Checks of an operation's images. `role` names one in errors, as in "the fixed image".

void RequireSameDimension(const Grid& first, const std::string& first_role, const Grid& second,
                          const std::string& second_role);

void RequireHostImage(const ImageFormat& format, const void* data, const std::string& role);

/// The same size, pixel type and components. Geometry and pitches may differ.
void RequireShape(const ImageFormat& format, const ImageFormat& expected, const std::string& role);

void RequireComponents(const ImageFormat& format, const std::string& role,
                       std::size_t components = 1);

/// One component, in the device's context, and readable by kernels.
void RequireInput(const Device& device, const DeviceImage& image, const std::string& role,
                  std::size_t components = 1);

/// The expected shape, in the device's context, writable by kernels and apart from every input.
void RequireOutput(const Device& device, const DeviceImage& image, const ImageFormat& expected,
                   const std::string& role, std::initializer_list<const DeviceImage*> inputs = {});

/// Host pixels as a device image for the length of a call: the pixels themselves on a device that
/// shares host memory, else a copy.
class HostOperand {
 public:
  HostOperand(const Device& device, const ImageView& input, const std::string& role);
  HostOperand(const Device& device, const MutableImageView& output, const std::string& role);
  /// Waits for kernels that use the caller's memory, also when an exception unwinds the call.
  ~HostOperand();
  HostOperand(const HostOperand&) = delete;
  HostOperand& operator=(const HostOperand&) = delete;

  [[nodiscard]] const DeviceImage& OnDevice() const { return image_; }

  /// Waits for the work, and makes an output's pixels visible to the caller.
  void Deliver() const;

 private:
  DeviceImage image_;
  MutableImageView output_;
};

}  // namespace voxcl
