#pragma once

#include <voxcl/image.h>

#include <filesystem>
#include <vector>

namespace voxcl {

/// The one series of evenly spaced DICOM slices in a folder, in the order of their positions.
/// Anything else there that is DICOM and an image is an InvalidArgument.
class DicomSeries {
 public:
  explicit DicomSeries(const std::filesystem::path& folder);

  [[nodiscard]] const ImageFormat& Format() const { return format_; }
  [[nodiscard]] Image Read() const;

 private:
  std::vector<std::filesystem::path> files_;
  ImageFormat format_;
};

}  // namespace voxcl
