#pragma once

#include <voxcl/device_image.h>

namespace voxcl {

/// An image that starts `first` values into a buffer, which it does not own.
struct ImagePart {
  ImagePart(cl_mem memory, const ImageFormat& format, std::size_t first = 0)
      : memory(memory), format(format), first(first) {}
  // NOLINTNEXTLINE(google-explicit-constructor): a whole image is a part too.
  ImagePart(const DeviceImage& image) : ImagePart(image.Memory(), image.Format()) {}

  [[nodiscard]] ImagePart Part(const Region& region) const {
    return {memory, format.Part(region), first + format.Offset(region.first) / SizeOf(format.type)};
  }

  cl_mem memory;
  ImageFormat format;
  std::size_t first;
};

}  // namespace voxcl
