#include <cstdint>

#include "core/host_memory.h"
#include "python/binding.h"

namespace voxcl::python {
namespace {

void BindInfo(nb::module_& module) {
  nb::class_<DeviceInfo>(module, "DeviceInfo", "A device and its limits. Sizes are in bytes.")
      .def_ro("name", &DeviceInfo::name)
      .def_prop_ro("type", [](const DeviceInfo& self) { return Name(self.type); })
      .def_ro("vendor", &DeviceInfo::vendor)
      .def_ro("platform", &DeviceInfo::platform)
      .def_ro("version", &DeviceInfo::version)
      .def_ro("driver", &DeviceInfo::driver)
      .def_ro("compute_units", &DeviceInfo::compute_units)
      .def_ro("global_memory", &DeviceInfo::global_memory)
      .def_ro("max_allocation", &DeviceInfo::max_allocation)
      .def_ro("shares_host_memory", &DeviceInfo::shares_host_memory)
      .def_ro("has_double", &DeviceInfo::has_double)
      .def(
          "__eq__",
          [](const DeviceInfo& self, const DeviceInfo& other) { return self.id == other.id; },
          nb::is_operator())
      .def("__hash__", [](const DeviceInfo& self) { return std::hash<cl_device_id>()(self.id); })
      .def("__repr__", [](const DeviceInfo& self) {
        return fmt::format("<{} {:?} of {}>", Name(self.type), self.name, self.platform);
      });
  module.def("list_devices", ListDevices, WithoutGil());
  module.def("select_devices",
             [](const std::string& selectors) { return SelectDevices(ListDevices(), selectors); });
}

DeviceOptions Limited(std::optional<std::uint64_t> max_memory) {
  DeviceOptions options;
  options.max_memory = max_memory;
  return options;
}

}  // namespace

void BindDevices(nb::module_& module) {
  using Budget = std::optional<std::uint64_t>;
  BindInfo(module);
  module.def("parse_bytes", ParseBytes);
  nb::class_<Device>(module, "Device")
      .def_static(
          "open",
          [](const std::variant<std::string, DeviceInfo>& which, Budget budget) {
            return std::visit([&](const auto& one) { return Device(one, Limited(budget)); }, which);
          },
          "which"_a, "budget"_a.none(), WithoutGil())
      .def_static(
          "on_queue",
          [](std::uintptr_t queue, Budget budget) {
            return Device(FromAddress<cl_command_queue>(queue), Limited(budget));
          },
          "queue"_a, "budget"_a.none())
      .def_prop_ro("info", [](const Device& self) { return self.Info(); })
      .def_prop_ro(
          "queue",
          [](const Device& self) { return reinterpret_cast<std::uintptr_t>(self.Queue()); })
      .def_prop_ro("memory_in_use",
                   [](const Device& self) { return self.Statistics().memory_in_use; })
      .def_prop_ro("peak_memory", [](const Device& self) { return self.Statistics().peak_memory; })
      .def("finish", &Device::Finish, WithoutGil());
}

}  // namespace voxcl::python
