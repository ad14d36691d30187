#pragma once

#include "io/raw_pixels.h"

namespace voxcl {

/// Gives a small image that ITK wrote another size, and room for its pixels, if its format allows
/// that. Throws InvalidArgument if the disk is too small.
std::optional<RawPixels> GrowFile(const std::filesystem::path& path, const Size3& size);

}  // namespace voxcl
