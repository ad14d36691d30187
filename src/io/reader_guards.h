#pragma once

#include <itkImageIOBase.h>
#include <tiffio.h>

#include <array>
#include <filesystem>
#include <memory>
#include <optional>

#include "core/staged_file.h"

namespace voxcl {

inline constexpr const char* kCutShort = "its pixel data is cut short or damaged";

/// The start of a NIfTI file that may be compressed. What is missing is zero.
using NiftiHeader = std::array<char, 348>;
NiftiHeader ReadNiftiHeader(const std::filesystem::path& path);

/// A number in the header that has been read, or 0.
double NiftiField(const itk::ImageIOBase& io, const char* name);

/// Null if the file cannot be opened.
using TiffFile = std::unique_ptr<TIFF, void (*)(TIFF*)>;
TiffFile OpenTiff(const std::filesystem::path& path);

// In these cases ITK's readers return wrong pixels and no error.

/// Throws InvalidArgument for a MetaImage or NIfTI header with numbers that would be misread.
void RequireUsableHeader(const itk::ImageIOBase& io);

/// Throws InvalidArgument for a NIfTI, TIFF, PNG or DICOM file that is cut short.
void RequireComplete(const itk::ImageIOBase& io);

/// Reads the selected region, and throws InvalidArgument if the reader leaves the last ones
/// untouched, as the MetaImage reader does for a file that is cut short.
void ReadWhole(itk::ImageIOBase& io, void* pixels);

/// Given a.nii.gz, the NIfTI reader takes its pixels from a.nii if that exists. This then names a
/// temporary copy that stands alone.
class UnambiguousName {
 public:
  explicit UnambiguousName(std::filesystem::path path);

  [[nodiscard]] std::filesystem::path Path() const { return copy_ ? copy_->Path() : path_; }

 private:
  std::filesystem::path path_;
  std::optional<StagedFile> copy_;
};

}  // namespace voxcl
