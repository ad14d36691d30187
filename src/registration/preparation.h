#pragma once

#include <optional>

#include "registration/levels.h"

namespace voxcl {

/// Masks an input and finds the scale of its intensities. Throws InvalidArgument if nothing is left
/// to register by. The roles name the image and the mask in errors.
LevelSource Prepare(const DeviceImage& image, const std::optional<DeviceImage>& mask,
                    const char* role, const char* mask_role);

}  // namespace voxcl
