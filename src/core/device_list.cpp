#include "core/device_list.h"

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <boost/algorithm/string/split.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <boost/compute/platform.hpp>
#include <mutex>
#include <tuple>

#include "core/checked.h"
#include "core/require.h"

namespace voxcl {
namespace {

DeviceType TypeOf(const compute::device& device) {
  if ((device.type() & CL_DEVICE_TYPE_GPU) != 0) return DeviceType::kGpu;
  if ((device.type() & CL_DEVICE_TYPE_CPU) != 0) return DeviceType::kCpu;
  return DeviceType::kAccelerator;
}

// The loader reports "no driver" as an error, and a driver does the same for "no device".
std::vector<cl_platform_id> Platforms() {
  cl_uint count = 0;
  if (clGetPlatformIDs(0, nullptr, &count) != CL_SUCCESS || count == 0) return {};
  std::vector<cl_platform_id> platforms(count);
  ThrowOnFailure(clGetPlatformIDs(count, platforms.data(), nullptr));
  return platforms;
}

std::vector<cl_device_id> DevicesOf(cl_platform_id platform) {
  cl_uint count = 0;
  if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count) != CL_SUCCESS) return {};
  std::vector<cl_device_id> devices(count);
  ThrowOnFailure(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, devices.data(), nullptr));
  return devices;
}

bool IsUsable(const compute::device& device) {
  return device.get_info<cl_bool>(CL_DEVICE_AVAILABLE) != 0 &&
         device.get_info<cl_bool>(CL_DEVICE_COMPILER_AVAILABLE) != 0;
}

// A discrete GPU beats an integrated one, whose compute units are many but small.
auto Capability(const DeviceInfo& device) {
  return std::make_tuple(device.type == DeviceType::kGpu, device.type == DeviceType::kCpu,
                         !device.shares_host_memory, device.compute_units * device.clock_mhz,
                         device.global_memory);
}

bool IsNamedBy(const DeviceInfo& device, std::size_t index, const std::string& selector) {
  if (selector.empty()) return true;
  // Longer numbers are model names, such as 4090.
  constexpr std::size_t kMaxIndexDigits = 2;
  if (selector.size() <= kMaxIndexDigits && boost::all(selector, boost::is_digit())) {
    return std::stoul(selector) == index;
  }
  for (const DeviceType type : {DeviceType::kGpu, DeviceType::kAccelerator, DeviceType::kCpu}) {
    if (boost::iequals(selector, Name(type))) return device.type == type;
  }
  // PoCL spells its name out in the platform and abbreviates it only in the version.
  return boost::icontains(device.name, selector) || boost::icontains(device.platform, selector) ||
         boost::icontains(device.version, selector);
}

std::vector<std::size_t> AllNamedBy(const std::vector<DeviceInfo>& devices,
                                    const std::string& selector) {
  std::vector<std::size_t> found;
  for (std::size_t index = 0; index < devices.size(); ++index) {
    if (IsNamedBy(devices[index], index, selector)) found.push_back(index);
  }
  return found;
}

std::size_t BestOf(const std::vector<DeviceInfo>& devices, const std::vector<std::size_t>& among) {
  return *std::ranges::max_element(among, [&](std::size_t a, std::size_t b) {
    return Capability(devices[a]) < Capability(devices[b]);
  });
}

std::vector<std::size_t> Select(const std::vector<DeviceInfo>& devices, const std::string& selector,
                                Matches matches) {
  const bool is_all = boost::iequals(selector, "all");
  const std::vector<std::size_t> found = AllNamedBy(devices, is_all ? "" : selector);
  std::vector<std::string> choices;
  choices.reserve(devices.size());
  for (const DeviceInfo& device : devices)
    choices.push_back(fmt::format("{} = {} ({})", choices.size(), device.name, Name(device.type)));
  Require<DeviceNotFound>(!found.empty(), "no OpenCL device matches \"{}\". The devices are: {}",
                          selector, fmt::join(choices, "; "));
  if (is_all) return AllNamedBy(devices, Name(devices[BestOf(devices, found)].type));
  return matches == Matches::kEvery ? found : std::vector{BestOf(devices, found)};
}

}  // namespace

const char* Name(DeviceType type) {
  static constexpr std::array kNames{"gpu", "accelerator", "cpu"};
  return kNames.at(static_cast<std::size_t>(type));
}

DeviceInfo DescribeDevice(cl_device_id id) {
  return Checked("an OpenCL device", "read the limits", [id] {
    const compute::device device(id);
    DeviceInfo info;
    info.id = id;
    info.type = TypeOf(device);
    info.name = boost::trim_copy(device.name());
    info.vendor = device.vendor();
    info.platform = device.platform().name();
    info.version = device.version();
    info.driver = device.driver_version();
    info.compute_units = device.compute_units();
    info.clock_mhz = device.clock_frequency();
    info.global_memory = device.global_memory_size();
    info.max_allocation = device.max_memory_alloc_size();
    info.local_memory = device.local_memory_size();
    info.max_group_size = device.max_work_group_size();
    const auto shape = device.get_info<std::vector<std::size_t>>(CL_DEVICE_MAX_WORK_ITEM_SIZES);
    info.max_group_shape = {shape.at(0), shape.at(1), shape.at(2)};
    info.shares_host_memory = device.get_info<cl_bool>(CL_DEVICE_HOST_UNIFIED_MEMORY) != 0;
    info.has_double = device.supports_extension("cl_khr_fp64");
    return info;
  });
}

std::vector<DeviceInfo> ListDevices() {
  // Some drivers, PoCL among them, report no devices to a second thread while they start.
  static std::mutex starting;
  const std::scoped_lock lock(starting);
  std::vector<DeviceInfo> devices;
  Checked("this machine", "list the OpenCL devices", [&] {
    for (cl_platform_id platform : Platforms()) {
      for (cl_device_id id : DevicesOf(platform)) {
        if (IsUsable(compute::device(id))) devices.push_back(DescribeDevice(id));
      }
    }
  });
  Require<DeviceNotFound>(
      !devices.empty(),
      "no OpenCL device was found. Install your GPU's OpenCL driver (on Debian or Ubuntu: "
      "nvidia-opencl-icd, intel-opencl-icd or mesa-opencl-icd), or pocl-opencl-icd to run on the "
      "CPU");
  return devices;
}

std::size_t SelectDevice(const std::vector<DeviceInfo>& devices, const std::string& selector) {
  return BestOf(devices, SelectDevices(devices, selector));
}

std::vector<std::size_t> SelectDevices(const std::vector<DeviceInfo>& devices,
                                       const std::string& selectors, Matches matches) {
  std::vector<std::string> list{boost::trim_copy(selectors)};
  // Some devices have commas in their names.
  if (AllNamedBy(devices, list[0]).empty()) boost::split(list, selectors, boost::is_any_of(","));
  std::vector<std::size_t> chosen;
  for (std::string& selector : list) {
    boost::trim(selector);
    Require<DeviceNotFound>(list.size() == 1 || !selector.empty(),
                            "the list of devices \"{}\" has an empty entry", selectors);
    for (const std::size_t index : Select(devices, selector, matches)) {
      if (!std::ranges::contains(chosen, index)) chosen.push_back(index);
    }
  }
  return chosen;
}

}  // namespace voxcl
