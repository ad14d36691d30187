#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>

namespace voxcl::test {

/// While one lives, the OpenCL driver seems short of memory. The test program stands in for some of
/// the loader's functions, so this reaches the FFT libraries too.
class DriverFaults {
 public:
  struct Plan {
    std::uint64_t memory = std::numeric_limits<std::uint64_t>::max();
    /// Whether a buffer is granted anyway, and commands fail while there are too many.
    bool late = false;
    /// Counted from 1 over allocations and commands: one that fails whatever memory there is.
    std::size_t failing_call = 0;
  };

  explicit DriverFaults(const Plan& plan);
  ~DriverFaults();
  DriverFaults(const DriverFaults&) = delete;
  DriverFaults& operator=(const DriverFaults&) = delete;

  static std::size_t Calls();
  static std::size_t Failures();
  static std::size_t Launches();
};

}  // namespace voxcl::test
