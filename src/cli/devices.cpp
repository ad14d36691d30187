#include <fmt/format.h>
#include <voxcl/device.h>

#include "cli/commands.h"
#include "core/arithmetic.h"

namespace voxcl::cli {

void DevicesCommand::Run() const {
  const std::vector<DeviceInfo> devices = ListDevices();
  for (std::size_t index = 0; index < devices.size(); ++index) {
    const DeviceInfo& info = devices[index];
    fmt::print("{}: {} ({})\n", index, info.name, Name(info.type));
    fmt::print("   platform       {}, driver {}\n", info.platform, info.driver);
    fmt::print("   version        {}\n", info.version);
    fmt::print("   compute units  {} at {} MHz\n", info.compute_units, info.clock_mhz);
    fmt::print("   memory         {} MiB{}, at most {} MiB in one buffer\n",
               info.global_memory / kMebibyte,
               info.shares_host_memory ? " shared with the host" : "",
               info.max_allocation / kMebibyte);
    fmt::print("   work-group     {} items ({}), {} KiB of local memory\n", info.max_group_size,
               fmt::join(info.max_group_shape, " x "), info.local_memory / 1024);
  }
  // After the list, which is what a user with a bad selector needs to see.
  fmt::print("selected: {}\n", fmt::join(SelectDevices(devices, device.selector), ","));
}

}  // namespace voxcl::cli
