#include "core/checked.h"

#include <fmt/format.h>
#include <voxcl/error.h>

namespace voxcl {

void ThrowDeviceError(const std::string& device, const std::string& action, cl_int status) {
  const std::string message = fmt::format("could not {} on {}: {} (OpenCL status {})", action,
                                          device, compute::opencl_error::to_string(status), status);
  if (MeansNoMemory(status)) throw OutOfMemory(message, status);
  throw DeviceError(message, status);
}

}  // namespace voxcl
