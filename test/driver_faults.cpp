#include "driver_faults.h"

#include <CL/cl.h>
#include <dlfcn.h>

#include <memory>
#include <mutex>
#include <optional>

namespace voxcl::test {
namespace {

struct Tally {
  DriverFaults::Plan plan;
  std::uint64_t in_use = 0;
  std::size_t calls = 0;
  std::size_t failures = 0;
  std::size_t launches = 0;
};

std::mutex mutex;
std::shared_ptr<Tally> current;

/// `bytes` is 0 for a command.
bool Fails(std::size_t bytes) {
  const std::scoped_lock lock(mutex);
  if (!current) return false;
  const DriverFaults::Plan& plan = current->plan;
  const bool checked = plan.late == (bytes == 0);
  const bool fails =
      ++current->calls == plan.failing_call || (checked && current->in_use + bytes > plan.memory);
  current->failures += fails ? 1 : 0;
  return fails;
}

void Track(cl_mem buffer, std::size_t bytes) {
  using Claim = std::pair<std::shared_ptr<Tally>, std::size_t>;
  const std::scoped_lock lock(mutex);
  if (!current || buffer == nullptr) return;
  current->in_use += bytes;
  const auto release = [](cl_mem /*buffer*/, void* data) {
    const std::unique_ptr<Claim> claim(static_cast<Claim*>(data));
    const std::scoped_lock releasing(mutex);
    claim->first->in_use -= claim->second;
  };
  clSetMemObjectDestructorCallback(buffer, release, new Claim(current, bytes));
}

template <class Function>
Function* Real(Function* /*own*/, const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

}  // namespace

DriverFaults::DriverFaults(const Plan& plan) {
  const std::scoped_lock lock(mutex);
  current = std::make_shared<Tally>(Tally{plan});
}

DriverFaults::~DriverFaults() {
  const std::scoped_lock lock(mutex);
  current.reset();
}

std::size_t DriverFaults::Calls() { return current->calls; }

std::size_t DriverFaults::Failures() { return current->failures; }

std::size_t DriverFaults::Launches() { return current->launches; }

}  // namespace voxcl::test

using namespace voxcl::test;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {

[[gnu::visibility("default")]] cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags,
                                                     std::size_t size, void* host, cl_int* status) {
  static auto* const real = Real(clCreateBuffer, "clCreateBuffer");
  if ((flags & (CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR)) != 0)
    return real(context, flags, size, host, status);
  if (Fails(size)) {
    *status = CL_MEM_OBJECT_ALLOCATION_FAILURE;
    return nullptr;
  }
  cl_mem buffer = real(context, flags, size, host, status);
  Track(buffer, size);
  return buffer;
}

[[gnu::visibility("default")]] cl_int clEnqueueNDRangeKernel(
    cl_command_queue queue, cl_kernel kernel, cl_uint axes, const std::size_t* offset,
    const std::size_t* items, const std::size_t* group, cl_uint waits, const cl_event* events,
    cl_event* event) {
  static auto* const real = Real(clEnqueueNDRangeKernel, "clEnqueueNDRangeKernel");
  if (Fails(0)) return CL_MEM_OBJECT_ALLOCATION_FAILURE;
  if (const std::lock_guard lock(mutex); current) ++current->launches;
  return real(queue, kernel, axes, offset, items, group, waits, events, event);
}

[[gnu::visibility("default")]] cl_int clEnqueueFillBuffer(
    cl_command_queue queue, cl_mem buffer, const void* pattern, std::size_t pattern_size,
    std::size_t offset, std::size_t size, cl_uint waits, const cl_event* events, cl_event* event) {
  static auto* const real = Real(clEnqueueFillBuffer, "clEnqueueFillBuffer");
  if (Fails(0)) return CL_OUT_OF_RESOURCES;
  return real(queue, buffer, pattern, pattern_size, offset, size, waits, events, event);
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
