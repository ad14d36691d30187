#pragma once

#include <itkImageIOBase.h>
#include <voxcl/image.h>

#include <filesystem>
#include <optional>

namespace voxcl {

/// ITK's reader or writer for a file, or null if there is none.
itk::ImageIOBase::Pointer FindImageIO(const std::filesystem::path& path, itk::IOFileModeEnum mode);

// From a header that has been read.
PixelType TypeOf(const itk::ImageIOBase& io);
std::size_t VolumesIn(const itk::ImageIOBase& io);
ImageFormat FormatOf(const itk::ImageIOBase& io, std::optional<std::size_t> volume = {});

/// Makes `io` read or write the whole image.
void SelectWholeImage(itk::ImageIOBase& io);

}  // namespace voxcl
