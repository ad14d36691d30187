#pragma once

#include <itkImageIOBase.h>

#include <filesystem>
#include <optional>

#include "core/staged_file.h"

namespace voxcl {

// In these cases ITK's readers return wrong pixels and no error.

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
