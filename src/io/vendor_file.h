#pragma once

#include <voxcl/image.h>
#include <voxcl/scan_geometry.h>

#include <filesystem>
#include <optional>

namespace voxcl {

// Varian's XIM and HND and Elekta's HIS files, told apart by their extensions. Their detectors are
// centred. Varian's 32-bit counts become float32. A bad file is an InvalidArgument.

struct VendorHeader {
  ImageFormat format;
  std::optional<ViewGeometry> view;
  bool counts_downwards = false;
};

bool IsVendorFile(const std::filesystem::path& path);

/// Varian's scanners also write frames with no pixels.
bool IsEmptyFrame(const std::filesystem::path& path);

/// Also checks that the file is whole.
VendorHeader ReadVendorHeader(const std::filesystem::path& path);

Image ReadVendorImage(const std::filesystem::path& path);

}  // namespace voxcl
