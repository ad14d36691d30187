#pragma once

#include <voxcl/device_image.h>

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "cli/commands.h"
#include "cli/common.h"
#include "core/require.h"

namespace voxcl::cli {

/// Refuses a colour or vector image by its name.
Image ReadScalars(const std::string& file, std::optional<std::size_t> volume = {});

ImageSource OpenScalars(const std::string& file, std::optional<std::size_t> volume = {});

Image ReadField(const std::string& file);

struct DevicePair {
  DeviceImage fixed;
  DeviceImage moving;
  std::optional<DeviceImage> fixed_mask;
  std::optional<DeviceImage> moving_mask;
};

/// Opens the device, and puts the images on it. `require_room` first gets their formats.
using RoomCheck = std::function<void(const Device&, const ImageFormat&, const ImageFormat&)>;
DevicePair ReadPair(const PairArguments& given, const RoomCheck& require_room);

/// The grid of the image that --like names, or `otherwise` if it names none.
Grid GridLike(const std::string& file, const Grid& otherwise);

/// An option's one value for every axis, or its values for each.
template <class Value>
std::array<Value, 3> PerAxis(const std::vector<Value>& given, const Grid& grid,
                             const char* option) {
  Require(given.size() == 1 || given.size() == grid.dimension,
          "{} takes 1 or {} values for a {}D image, not {}", option, grid.dimension, grid.dimension,
          given.size());
  return Filled<3>(given);
}

}  // namespace voxcl::cli
