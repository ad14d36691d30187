#pragma once

#include <voxcl/device.h>

namespace voxcl {

DeviceInfo DescribeDevice(cl_device_id id);

}  // namespace voxcl
