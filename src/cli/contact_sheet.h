#pragma once

#include <voxcl/image.h>

#include <vector>

namespace voxcl::cli {

/// A 2D uint8 picture with one column for each float32 cube. The top row shows the slices at index
/// `y`, and the bottom row the middle slices along z. Values from 0 to `white` span the greys.
Image ContactSheet(const std::vector<const Image*>& cubes, std::size_t y, float white);

}  // namespace voxcl::cli
