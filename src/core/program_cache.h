#pragma once

#include <voxcl/device.h>

#include <atomic>
#include <boost/compute/context.hpp>
#include <boost/compute/program.hpp>
#include <filesystem>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

#include "core/checked.h"

namespace voxcl {

/// Compiles each program once for a device, and keeps it in memory and on disk. The disk is only
/// ever a shortcut: an entry that cannot be read, trusted or written costs a compilation.
class ProgramCache {
 public:
  ProgramCache(compute::context context, DeviceInfo device, const DeviceOptions& options);

  /// `source` must have static storage: the memory cache knows it by its address.
  compute::program Get(const char* source, const std::string& options);

  [[nodiscard]] std::size_t Compiled() const { return compiled_; }
  [[nodiscard]] std::size_t Loaded() const { return loaded_; }

 private:
  compute::program LoadOrCompile(const char* source, const std::string& options);
  [[nodiscard]] std::optional<compute::program> Load(const std::string& key,
                                                     const std::string& options) const;
  [[nodiscard]] compute::program Compile(const char* source, const std::string& options) const;
  void Store(const std::string& key, const compute::program& program) const;

  compute::context context_;
  DeviceInfo device_;
  std::filesystem::path directory_;
  std::mutex mutex_;
  std::map<std::pair<const char*, std::string>, compute::program> programs_;
  std::atomic<std::size_t> compiled_{0};
  std::atomic<std::size_t> loaded_{0};
};

}  // namespace voxcl
