#include <voxcl/device.h>

#include <cstdlib>

#include "core/require.h"
#include "core/runtime.h"

namespace voxcl {
namespace {

std::string OrPreferred(const std::string& selector) {
  const char* preferred = std::getenv("VOXCL_DEVICE");
  return selector.empty() && preferred != nullptr ? preferred : selector;
}

DeviceInfo Find(const std::string& selector) {
  const std::vector<DeviceInfo> devices = ListDevices();
  return devices[SelectDevice(devices, OrPreferred(selector))];
}

compute::command_queue OpenQueue(const DeviceInfo& info) {
  Require(info.id != nullptr, "the device is null");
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
    : Device(Find(selector), options) {}

Device::Device(const DeviceInfo& device, const DeviceOptions& options)
    : runtime_(std::make_shared<Runtime>(OpenQueue(device), options)) {}

Device::Device(cl_command_queue queue, const DeviceOptions& options)
    : runtime_(std::make_shared<Runtime>(RetainQueue(queue), options)) {}

const DeviceInfo& Device::Info() const { return runtime_->Info(); }

cl_context Device::Context() const { return runtime_->Context().get(); }

cl_command_queue Device::Queue() const { return runtime_->Queue().get(); }

DeviceStatistics Device::Statistics() const { return runtime_->Statistics(); }

void Device::Finish() const { runtime_->Finish(); }

std::vector<Device> OpenDevices(const std::string& selectors, const DeviceOptions& options) {
  const std::vector<DeviceInfo> devices = ListDevices();
  std::vector<Device> opened;
  for (const std::size_t index : SelectDevices(devices, OrPreferred(selectors)))
    opened.emplace_back(devices[index], options);
  return opened;
}

}  // namespace voxcl
