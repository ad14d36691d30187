#include <voxcl/itk/device_filter.h>

// Registers the readers and writers that the build names, also for a program that links statically.
#include <itkImageIOFactoryRegisterManager.h>

#include "core/host_pages.h"

namespace voxcl {

void PrepareFilterOutput(void* pixels, std::size_t bytes) { PreferLargePages(pixels, bytes); }

// Never destroyed: the driver may be unloaded before this library's statics are.
const Device& DefaultFilterDevice() {
  static const auto* const device = new Device();
  return *device;
}

}  // namespace voxcl
