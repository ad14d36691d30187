#pragma once

#include <voxcl/device.h>

#include <boost/compute/command_queue.hpp>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "core/buffer.h"
#include "core/checked.h"
#include "core/program_cache.h"
#include "core/tuning.h"

namespace voxcl {

/// The state behind a Device, and the one place where memory is allocated.
class Runtime {
 public:
  Runtime(compute::command_queue queue, const DeviceOptions& options);
  ~Runtime();
  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;

  [[nodiscard]] const DeviceInfo& Info() const { return info_; }
  [[nodiscard]] const Tuning& GetTuning() const { return tuning_; }
  [[nodiscard]] const compute::context& Context() const { return context_; }
  [[nodiscard]] compute::command_queue& Queue() { return queue_; }
  [[nodiscard]] ProgramCache& Programs() { return programs_; }
  [[nodiscard]] DeviceStatistics Statistics() const;

  /// The most bytes that voxcl may hold on the device.
  [[nodiscard]] std::uint64_t Budget() const { return budget_; }

  template <class Calls>
  decltype(auto) Checked(const std::string& action, Calls&& calls) const {
    return voxcl::Checked(info_.name, action, std::forward<Calls>(calls));
  }

  /// Throws OutOfMemory if one buffer cannot have `bytes`.
  void RequireAllocatable(std::size_t bytes, const std::string& purpose) const;

  /// `purpose` names the data in errors. `contents`, if given, is copied into the buffer.
  Buffer Allocate(std::size_t bytes, const std::string& purpose, const void* contents = nullptr);

  template <class Element>
  Buffer Allocate(const std::vector<Element>& contents, const std::string& purpose) {
    return Allocate(contents.size() * sizeof(Element), purpose, contents.data());
  }

  /// Waits for queued work, then reads the start of a buffer.
  void Read(cl_mem buffer, void* target, std::size_t bytes);

  template <class Element>
  std::vector<Element> Read(cl_mem buffer, std::size_t count) {
    std::vector<Element> elements(count);
    Read(buffer, elements.data(), count * sizeof(Element));
    return elements;
  }

  void FillWithZeros(cl_mem buffer, std::size_t bytes);

  /// Makes a driver that allocates at first use do so now. This overwrites the first byte.
  void Touch(cl_mem buffer);

  /// An event that completes when all work queued so far has. That work is submitted now.
  compute::event Mark();
  void Wait(const compute::event& event) const;
  void Finish();

  /// An object that is costly to make, such as an FFT plan, kept under `key` for the device's life.
  template <class Resource, class Make>
  Resource& Keep(const std::string& key, Make&& make) {
    const std::scoped_lock lock(resources_mutex_);
    std::shared_ptr<void>& resource = resources_[key];
    if (!resource) resource = std::shared_ptr<Resource>(make());
    return *static_cast<Resource*>(resource.get());
  }

 private:
  std::shared_ptr<void> Claim(std::size_t bytes, const std::string& purpose);

  compute::command_queue queue_;
  DeviceInfo info_;
  std::uint64_t budget_;
  compute::context context_;
  Tuning tuning_;
  ProgramCache programs_;

  // Shared with each buffer's claim, which may outlive the runtime.
  struct MemoryLedger {
    std::mutex mutex;
    std::uint64_t in_use = 0;
    std::uint64_t peak = 0;
  };
  std::shared_ptr<MemoryLedger> memory_ = std::make_shared<MemoryLedger>();

  std::mutex resources_mutex_;
  std::map<std::string, std::shared_ptr<void>> resources_;
};

}  // namespace voxcl
