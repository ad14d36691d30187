#pragma once

#include <voxcl/image.h>
#include <voxcl/itk/export.h>

#include <filesystem>

namespace voxcl::itk {

// Image files, through ITK's readers and writers. Every failure is a FileError.

/// Whether some reader recognises the file.
VOXCL_ITK_EXPORT bool IsImageFile(const std::filesystem::path& path);

/// What ReadImage would return, from the header alone.
VOXCL_ITK_EXPORT ImageFormat ReadImageFormat(const std::filesystem::path& path);

/// Reads a 2D or 3D image. uint8, int16, uint16 and float32 keep their type. int8 becomes int16 and
/// float64 becomes float32. Wider integers become float32, or are refused if that would change one.
VOXCL_ITK_EXPORT Image ReadImage(const std::filesystem::path& path);

/// Throws now what WriteImage would throw for the name or the folder, before long work is spent.
VOXCL_ITK_EXPORT void CheckWritable(const std::filesystem::path& path, const ImageFormat& format);

/// The extension picks the file format. An existing file is replaced only by a whole new one.
VOXCL_ITK_EXPORT void WriteImage(const ImageView& image, const std::filesystem::path& path);

}  // namespace voxcl::itk
