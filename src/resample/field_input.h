#pragma once

#include <voxcl/device_image.h>

#include <string>

namespace voxcl {

/// Checks a field, and returns it, or a float32 copy of one that is float64.
DeviceImage FieldInput(const Device& device, const DeviceImage& field, const std::string& role);

}  // namespace voxcl
