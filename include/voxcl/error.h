#pragma once

#include <voxcl/export.h>

#include <stdexcept>
#include <string>

namespace voxcl {

/// The base of every exception that voxcl throws.
class VOXCL_EXPORT Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// An argument was refused before any work was queued.
class VOXCL_EXPORT InvalidArgument : public Error {
 public:
  using Error::Error;
};

/// A file could not be read, understood or written.
class VOXCL_EXPORT FileError : public Error {
 public:
  using Error::Error;
};

/// An exact result does not fit its type.
class VOXCL_EXPORT OverflowError : public Error {
 public:
  using Error::Error;
};

/// There is no OpenCL driver, or no device matches the selector.
class VOXCL_EXPORT DeviceNotFound : public Error {
 public:
  using Error::Error;
};

/// An OpenCL or FFT call failed.
class VOXCL_EXPORT DeviceError : public Error {
 public:
  DeviceError(const std::string& message, int code) : Error(message), code_(code) {}

  /// The status that the failing call returned.
  [[nodiscard]] int Code() const noexcept { return code_; }

 private:
  int code_;
};

/// The device, or its budget, has too little memory for the work.
class VOXCL_EXPORT OutOfMemory : public DeviceError {
 public:
  using DeviceError::DeviceError;
};

/// The driver could not compile a kernel. The message ends with the build log.
class VOXCL_EXPORT BuildError : public DeviceError {
 public:
  using DeviceError::DeviceError;
};

}  // namespace voxcl
