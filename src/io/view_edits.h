#pragma once

#include <voxcl/itk/projection_files.h>

namespace voxcl {

// ReadOptions' edits of the pixels. Both crops must be set.

/// Throws InvalidArgument if the edits do not suit the stack.
ImageFormat EditedFormat(const ImageFormat& stored, const ReadOptions& options, bool invert);

bool ChangesPixels(const ImageFormat& stored, const ReadOptions& options, bool invert);

/// The stored pixels that a region of the edited stack depends on.
Region StoredRegion(const ImageFormat& stored, const ReadOptions& options, const Region& edited);

/// Makes `edited` from `views`, which hold `stored`. `invert` turns Elekta's downward counts
/// around.
Image Edit(const Image& views, const Region& stored, const ReadOptions& options, bool invert,
           const Region& edited);

}  // namespace voxcl
