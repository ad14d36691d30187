#pragma once

#include <cstddef>
#include <filesystem>

#include "io/vendor_file.h"

namespace voxcl {

// Reading an image in parts. Types wider than float32 become float32. Every failure is a FileError.

struct Inspection {
  VendorHeader header;
  bool in_slices = false;  ///< Whether some slices can be read without the others.
};

/// Reads the header, and checks as far as is quick that the file is not cut short.
Inspection Inspect(const std::filesystem::path& path);

/// Reads a range of the bytes of the image that Inspect describes. `in_slices` is what Inspect
/// found.
void ReadPart(const std::filesystem::path& path, bool in_slices, std::size_t offset,
              std::size_t bytes, void* target);

}  // namespace voxcl
