#pragma once

#include <voxcl/image.h>
#include <voxcl/itk/export.h>

#include <filesystem>
#include <vector>

namespace voxcl {

// Text files of physical points (see docs/fields.md). Every failure is a FileError.

/// Each line has `dimension` numbers, unless a header says which columns are x, y and z.
VOXCL_ITK_EXPORT std::vector<Vector3> ReadPoints(const std::filesystem::path& path,
                                                 std::size_t dimension);

/// Writes CSV with a header. An existing file is replaced only by a whole new one.
VOXCL_ITK_EXPORT void WritePoints(const std::vector<Vector3>& points, std::size_t dimension,
                                  const std::filesystem::path& path);

}  // namespace voxcl
