#pragma once

#include <cstddef>
#include <filesystem>

#include "io/vendor_file.h"

namespace voxcl::itk {

// Reading an image in parts. Every failure is a FileError.

struct Inspection {
  VendorHeader header;
  bool in_slices = false;  ///< Whether some slices can be read without the others.
};

/// Reads the header, and checks as far as is quick that the file is not cut short.
Inspection Inspect(const std::filesystem::path& path);

/// Reads a range of the bytes that ReadImage would return. `in_slices` is what Inspect found.
void ReadPart(const std::filesystem::path& path, bool in_slices, std::size_t offset,
              std::size_t bytes, void* target);

}  // namespace voxcl::itk
