#include "core/runtime.h"

#include <algorithm>

#include "core/device_list.h"
#include "core/host_memory.h"
#include "core/require.h"

namespace voxcl {
namespace {

DeviceInfo DescribeQueue(const compute::command_queue& queue) {
  return Checked("the given queue", "find the device", [&] {
    Require((queue.get_properties() & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0,
            "voxcl needs an in-order command queue, and this one runs out of order");
    return DescribeDevice(queue.get_info<cl_device_id>(CL_QUEUE_DEVICE));
  });
}

}  // namespace

Runtime::Runtime(compute::command_queue queue, const DeviceOptions& options)
    : queue_(std::move(queue)),
      info_(DescribeQueue(queue_)),
      budget_(std::min(options.max_memory.value_or(info_.global_memory), info_.global_memory)),
      context_(Checked("find the context", [this] { return queue_.get_context(); })),
      tuning_(ChooseTuning(info_, options)),
      programs_(context_, info_, options) {}

// A driver that still compiles or runs kernels while the process exits can crash it.
Runtime::~Runtime() { clFinish(queue_); }

DeviceStatistics Runtime::Statistics() const {
  const std::scoped_lock lock(memory_->mutex);
  return {memory_->in_use, memory_->peak, programs_.Compiled(), programs_.Loaded()};
}

void Runtime::RequireAllocatable(std::size_t bytes, const std::string& purpose) const {
  if (bytes <= info_.max_allocation) return;
  throw OutOfMemory(fmt::format("{} needs {}, but {} allows {} in one buffer", purpose,
                                InUnits(bytes), info_.name, InUnits(info_.max_allocation)),
                    CL_INVALID_BUFFER_SIZE);
}

// Drivers allocate lazily and some abort when that fails, so the limits are enforced here.
std::shared_ptr<void> Runtime::Claim(std::size_t bytes, const std::string& purpose) {
  RequireAllocatable(bytes, purpose);
  const std::scoped_lock lock(memory_->mutex);
  if (memory_->in_use + bytes > budget_) {
    throw OutOfMemory(fmt::format("{} needs {} on {}, but {} are free, of a budget of {}", purpose,
                                  InUnits(bytes), info_.name, InUnits(budget_ - memory_->in_use),
                                  InUnits(budget_)),
                      CL_MEM_OBJECT_ALLOCATION_FAILURE);
  }
  memory_->in_use += bytes;
  memory_->peak = std::max(memory_->peak, memory_->in_use);
  return {nullptr, [bytes, ledger = memory_](void* /*unused*/) {
            const std::scoped_lock release(ledger->mutex);
            ledger->in_use -= bytes;
          }};
}

Buffer Runtime::Allocate(std::size_t bytes, const std::string& purpose, const void* contents) {
  const std::shared_ptr<void> claim = Claim(bytes, purpose);
  const cl_mem_flags flags = CL_MEM_READ_WRITE | (contents != nullptr ? CL_MEM_COPY_HOST_PTR : 0);
  return Checked(fmt::format("allocate {} bytes for {}", bytes, purpose), [&] {
    return Buffer(compute::buffer(context_, bytes, flags, const_cast<void*>(contents)), claim);
  });
}

void Runtime::Read(cl_mem buffer, void* target, std::size_t bytes) {
  Checked(fmt::format("read {} bytes", bytes),
          [&] { queue_.enqueue_read_buffer(compute::buffer(buffer), 0, bytes, target); });
}

void Runtime::FillWithZeros(cl_mem buffer, std::size_t bytes) {
  const cl_float zero = 0;
  Checked(fmt::format("clear {} bytes", bytes), [&] {
    queue_.enqueue_fill_buffer(compute::buffer(buffer), &zero, sizeof zero, 0, bytes);
  });
}

void Runtime::Touch(cl_mem buffer) {
  const cl_char zero = 0;
  Checked("allocate a buffer",
          [&] { queue_.enqueue_fill_buffer(compute::buffer(buffer), &zero, 1, 0, 1); });
}

compute::event Runtime::Mark() {
  return Checked("submit queued work", [this] {
    compute::event event;
    ThrowOnFailure(clEnqueueMarkerWithWaitList(queue_, 0, nullptr, &event.get()));
    ThrowOnFailure(clFlush(queue_));
    return event;
  });
}

void Runtime::Wait(const compute::event& event) const {
  if (event.get() == nullptr) return;
  Checked("complete queued work", [&] { event.wait(); });
}

void Runtime::Finish() {
  Checked("complete queued work", [this] { ThrowOnFailure(clFinish(queue_)); });
}

}  // namespace voxcl
