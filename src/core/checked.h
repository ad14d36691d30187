#pragma once

#include <voxcl/device.h>

#include <boost/compute/exception/opencl_error.hpp>
#include <string>

namespace voxcl {

namespace compute = boost::compute;

/// Drivers disagree on which of these a failed allocation gives.
inline bool MeansNoMemory(cl_int status) {
  return status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_HOST_MEMORY ||
         status == CL_OUT_OF_RESOURCES;
}

/// Throws the DeviceError that fits an OpenCL status. `action` completes "could not ...".
[[noreturn]] void ThrowDeviceError(const std::string& device, const std::string& action,
                                   cl_int status);

/// Runs Boost.Compute calls, and turns their bare status into an error that says what failed.
template <class Calls>
decltype(auto) Checked(const std::string& device, const std::string& action, Calls&& calls) {
  try {
    return calls();
  } catch (const compute::opencl_error& error) {
    ThrowDeviceError(device, action, error.error_code());
  }
}

/// For plain OpenCL calls inside Checked, and for the Boost.Compute calls that drop their status.
inline void ThrowOnFailure(cl_int status) {
  if (status != CL_SUCCESS) throw compute::opencl_error(status);
}

}  // namespace voxcl
