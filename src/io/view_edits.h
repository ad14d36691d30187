#pragma once

#include <voxcl/itk/projection_files.h>

namespace voxcl {

// ReadOptions' edits of the pixels. Both crops must be set.

/// Throws InvalidArgument if the edits do not suit the stack.
ImageFormat EditedFormat(const ImageFormat& stored, const ReadOptions& options, bool invert);

/// Crops the two image axes only. `invert` turns Elekta's downward counts around.
Image Edit(Image views, const ReadOptions& options, bool invert);

}  // namespace voxcl
