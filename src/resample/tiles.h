#pragma once

#include <voxcl/image_stream.h>

#include <optional>
#include <variant>

#include "resample/resample_pass.h"

namespace voxcl {

using AnyTarget = std::variant<DeviceImage, ImageTarget>;

/// Runs a pass in tiles that fit the budget. If that leaves room for them, the input goes to the
/// device once. Otherwise each tile fetches the box that it reads.
void ResampleInTiles(const Device& device, const ResamplePass& pass, const AnyImage& input,
                     const std::optional<AnyImage>& field, const AnyTarget& output);

}  // namespace voxcl
