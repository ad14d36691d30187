#pragma once

#include <itkImageIOBase.h>
#include <voxcl/image.h>

#include <cstdint>
#include <filesystem>
#include <optional>
#include <vector>

namespace voxcl {

inline constexpr const char* kFormatsInPieces = ".mha, .mhd, .nrrd, .nhdr and .nii";

/// Pixels that lie in a file as they do in memory, so that any box can be read or written alone.
/// Every failure is an InvalidArgument.
struct RawPixels {
  /// The pixels are packed.
  void Read(const Region& region, const MutableImageView& pixels) const;
  void Write(const Region& region, const ImageView& pixels) const;

  /// Gives packed pixels that were copied from the file their values.
  void Decode(const MutableImageView& pixels) const;

  ImageFormat format;
  std::filesystem::path file;
  std::vector<std::uint64_t> slices;  ///< Where each starts.
  bool big_endian = false;
  bool zeroes_non_finite = false;  ///< As ITK's NIfTI reader does.
};

/// Finds them in uncompressed MetaImage, NRRD, NIfTI and TIFF files, from a header that has been
/// read. Throws InvalidArgument if the file is cut short.
std::optional<RawPixels> FindRawPixels(itk::ImageIOBase& io,
                                       std::optional<std::size_t> volume = {});

/// Reads a volume of a .nii.gz file in one pass, if its pixels lie so once they are inflated.
bool InflateNifti(itk::ImageIOBase& io, std::size_t volume, Image& image);

/// The start of a file, with room for any text header.
std::string HeadOf(const std::filesystem::path& file);

}  // namespace voxcl
