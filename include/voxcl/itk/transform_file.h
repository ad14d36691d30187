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

/// Whether the name ends as those files do.
VOXCL_ITK_EXPORT bool IsTransformName(const std::filesystem::path& path);

/// Writes an ITK AffineTransform for 2D or 3D images; the extension picks the format. An existing
/// file is replaced only by a whole new one. Throws FileError.
VOXCL_ITK_EXPORT void WriteTransform(const Affine& transform, std::size_t dimension,
                                     const std::filesystem::path& path);

}  // namespace voxcl
