#pragma once

#include <voxcl/device_image.h>

#include <optional>
#include <string>
#include <vector>

#include "cli/commands.h"

namespace voxcl::cli {

/// Refuses a colour or vector image by its name.
Image ReadScalars(const std::string& file, std::optional<std::size_t> volume = {});

Image ReadField(const std::string& file);

struct DevicePair {
  DeviceImage fixed;
  DeviceImage moving;
  std::optional<DeviceImage> fixed_mask;
  std::optional<DeviceImage> moving_mask;
};

/// Opens the device, and puts the images on it.
DevicePair ReadPair(const PairArguments& given);

/// The grid of the image that --like names, or `otherwise` if it names none.
Grid GridLike(const std::string& file, const Grid& otherwise);

/// An option's one value for every axis, or its values for each.
Vector3 PerAxis(const std::vector<double>& given, const Grid& grid, const char* option);

}  // namespace voxcl::cli
