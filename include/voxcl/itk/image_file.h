#pragma once

#include <voxcl/image_stream.h>
#include <voxcl/itk/export.h>

#include <filesystem>
#include <functional>
#include <optional>

namespace voxcl {

// Image files, through ITK's readers and writers. Every failure is a FileError.

/// Whether some reader recognises the file.
VOXCL_ITK_EXPORT bool IsImageFile(const std::filesystem::path& path);

/// What ReadImage would return, from the headers alone.
VOXCL_ITK_EXPORT ImageFormat ReadImageFormat(const std::filesystem::path& path,
                                             std::optional<std::size_t> volume = {});

/// Reads a 2D or 3D image in its own pixel type, or a folder with one DICOM series as a volume.
/// A text matrix (.csv, .dat, .tsv, .txt) is float64. A file with several volumes is refused,
/// unless `volume` says which to take, counting from 0.
VOXCL_ITK_EXPORT Image ReadImage(const std::filesystem::path& path,
                                 std::optional<std::size_t> volume = {});

/// The same for work in pieces. Boxes of uncompressed MetaImage, NRRD, NIfTI and TIFF files are
/// read when they are asked for. Any other file is read now.
VOXCL_ITK_EXPORT ImageSource OpenImage(const std::filesystem::path& path,
                                       std::optional<std::size_t> volume = {});

/// Throws now what WriteImage would throw for the name or the folder, before long work is spent.
VOXCL_ITK_EXPORT void CheckWritable(const std::filesystem::path& path, const ImageFormat& format);

/// The extension picks the file format. An existing file is replaced only by a whole new one.
VOXCL_ITK_EXPORT void WriteImage(const ImageView& image, const std::filesystem::path& path);

/// The same for an image whose voxels `produce` writes. Boxes go straight to a .mha, .mhd, .nrrd or
/// .nii file. For other formats the image must fit in memory.
VOXCL_ITK_EXPORT void WriteImage(const ImageFormat& format, const std::filesystem::path& path,
                                 const std::function<void(const ImageTarget&)>& produce);

}  // namespace voxcl
