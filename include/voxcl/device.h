#pragma once

#include <voxcl/export.h>

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif
#include <CL/cl.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace voxcl {

enum class DeviceType { kGpu, kAccelerator, kCpu };

/// "gpu", "accelerator" or "cpu".
VOXCL_EXPORT const char* Name(DeviceType type);

/// A device and its limits. Sizes are in bytes.
struct DeviceInfo {
  cl_device_id id = nullptr;
  DeviceType type = DeviceType::kCpu;
  std::string name;
  std::string vendor;
  std::string platform;
  std::string version;
  std::string driver;
  std::size_t compute_units = 0;
  std::size_t clock_mhz = 0;
  std::uint64_t global_memory = 0;
  std::uint64_t max_allocation = 0;
  std::uint64_t local_memory = 0;
  std::size_t max_group_size = 0;
  std::array<std::size_t, 3> max_group_shape{};
  bool shares_host_memory = false;
  bool has_double = false;
};

/// Every usable device of every driver. Throws DeviceNotFound if there is none.
VOXCL_EXPORT std::vector<DeviceInfo> ListDevices();

/// The position in `devices` that `selector` names: an index, a type ("gpu", "cpu", "accelerator")
/// or part of a name, in any case. Of several matches, and for an empty selector, the most capable
/// device wins, as it does among several that SelectDevices finds. Throws DeviceNotFound if nothing
/// matches.
VOXCL_EXPORT std::size_t SelectDevice(const std::vector<DeviceInfo>& devices,
                                      const std::string& selector);

/// What a selector that matches several devices stands for.
enum class Matches { kBest, kEvery };

/// The same for a list of selectors with commas between them. "all" is every GPU, or every CPU if
/// there is no GPU. No device comes twice.
VOXCL_EXPORT std::vector<std::size_t> SelectDevices(const std::vector<DeviceInfo>& devices,
                                                    const std::string& selectors,
                                                    Matches matches = Matches::kBest);

/// Each operation has kernels shaped for GPUs and for CPUs. Either kind runs on any device.
enum class KernelStyle { kAutomatic, kGpu, kCpu };

struct DeviceOptions {
  KernelStyle style = KernelStyle::kAutomatic;
  /// Overrides of the tuning table, by name (see docs/architecture.md).
  std::map<std::string, std::size_t> tuning;
  /// Where compiled programs are kept. Unset: VOXCL_CACHE_DIR, else the user's cache folder.
  /// An empty path turns the disk cache off.
  std::optional<std::filesystem::path> cache_directory;
  /// The most bytes that voxcl holds on the device. Unset: all of the device's memory.
  std::optional<std::uint64_t> max_memory;
};

struct DeviceStatistics {
  std::uint64_t memory_in_use = 0;  ///< Device memory that voxcl has allocated and still holds.
  std::uint64_t peak_memory = 0;
  std::size_t programs_compiled = 0;  ///< Programs built from source.
  std::size_t programs_loaded = 0;    ///< Programs taken from the disk cache.
};

class Runtime;

/// A context, a queue and the programs compiled for them. Copies share that state, and threads may
/// use it at the same time.
class VOXCL_EXPORT Device {
 public:
  /// Opens the device that `selector` names (see SelectDevice). An empty selector defers to the
  /// environment variable VOXCL_DEVICE, and then to the best GPU, else a CPU.
  explicit Device(const std::string& selector = {}, const DeviceOptions& options = {});

  /// Opens one of ListDevices.
  explicit Device(const DeviceInfo& device, const DeviceOptions& options = {});

  /// Runs on the caller's in-order queue, which is retained.
  explicit Device(cl_command_queue queue, const DeviceOptions& options = {});

  [[nodiscard]] const DeviceInfo& Info() const;
  [[nodiscard]] cl_context Context() const;
  [[nodiscard]] cl_command_queue Queue() const;
  [[nodiscard]] DeviceStatistics Statistics() const;

  /// Waits for all queued work.
  void Finish() const;

  /// For voxcl's own operations.
  [[nodiscard]] Runtime& GetRuntime() const { return *runtime_; }

 private:
  std::shared_ptr<Runtime> runtime_;
};

/// Opens each device that `selectors` name (see SelectDevices), with Device's defaults for none.
VOXCL_EXPORT std::vector<Device> OpenDevices(const std::string& selectors,
                                             const DeviceOptions& options = {});

}  // namespace voxcl
