#pragma once

#include <voxcl/itk/export.h>
#include <voxcl/resampler.h>

#include <filesystem>
#include <variant>

namespace voxcl {

/// Reads an ITK transform (.tfm, .txt, .mat or .h5) for resampling onto `output`. A linear one
/// gives its matrix. Any other, such as a B-spline, gives its displacement field on `output`.
/// Throws FileError.
VOXCL_ITK_EXPORT std::variant<Affine, Image> ReadTransform(const std::filesystem::path& path,
                                                           const Grid& output);

}  // namespace voxcl
