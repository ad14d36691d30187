#include <voxcl/device.h>

#include <cstdlib>

#include "core/require.h"
#include "core/runtime.h"

namespace voxcl {
namespace {

compute::command_queue OpenQueue(const std::string& selector) {
  const char* preferred = std::getenv("VOXCL_DEVICE");
  const std::vector<DeviceInfo> devices = ListDevices();
  const DeviceInfo& info = devices[SelectDevice(
      devices, selector.empty() && preferred != nullptr ? preferred : selector)];
  return Checked(info.name, "create a context and a queue", [&] {
    const compute::device device(info.id);
    return compute::command_queue(compute::context(device), device);
  });
}

compute::command_queue RetainQueue(cl_command_queue queue) {
  Require(queue != nullptr, "the command queue is null");
  return compute::command_queue(queue);
}

}  // namespace

Device::Device(const std::string& selector, const DeviceOptions& options)
    : runtime_(std::make_shared<Runtime>(OpenQueue(selector), options)) {}

Device::Device(cl_command_queue queue, const DeviceOptions& options)
    : runtime_(std::make_shared<Runtime>(RetainQueue(queue), options)) {}

const DeviceInfo& Device::Info() const { return runtime_->Info(); }

cl_context Device::Context() const { return runtime_->Context().get(); }

cl_command_queue Device::Queue() const { return runtime_->Queue().get(); }

DeviceStatistics Device::Statistics() const { return runtime_->Statistics(); }

void Device::Finish() const { runtime_->Finish(); }

}  // namespace voxcl
