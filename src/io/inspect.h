#pragma once

#include <voxcl/image_stream.h>

#include <filesystem>
#include <optional>

#include "io/vendor_file.h"

namespace voxcl {

struct Inspection {
  VendorHeader header;
  std::optional<ImageSource> boxes;  ///< If any box can be read without the rest.
};

/// Reads the header, and checks as far as is quick that the file is not cut short. Throws
/// FileError.
Inspection Inspect(const std::filesystem::path& path);

}  // namespace voxcl
