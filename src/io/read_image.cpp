#include <voxcl/itk/image_file.h>

#include <cstring>
#include <fstream>
#include <vector>

#include "core/pixel_traits.h"
#include "core/require.h"
#include "io/dicom_series.h"
#include "io/image_io.h"
#include "io/image_slices.h"
#include "io/reader_guards.h"
#include "io/text_matrix.h"

namespace voxcl {
namespace {

/// What projections are read as, since FDK takes no wider type.
PixelType Narrowed(PixelType type) { return TraitsOf(type).IsWide() ? PixelType::kFloat32 : type; }

itk::ImageIOBase::Pointer Open(const std::filesystem::path& path) {
  if (!std::ifstream(path)) throw InvalidArgument(std::generic_category().message(errno));
  itk::ImageIOBase::Pointer io = FindImageIO(path, itk::IOFileModeEnum::ReadMode);
  Require(io.IsNotNull(), "it is damaged, or not in an image format that voxcl reads");
  io->ReadImageInformation();
  return io;
}

void ReadVolume(itk::ImageIOBase& io, std::size_t volume, Image& image) {
  SelectWholeImage(io);
  if (VolumesIn(io) == 1) return ReadWhole(io, image.Data());
  std::vector<std::byte> all(io.GetImageSizeInBytes());
  ReadWhole(io, all.data());
  const std::size_t bytes = image.Format().Bytes();
  std::memcpy(image.Data(), &all[volume * bytes], bytes);
}

bool IsFolder(const std::filesystem::path& path) {
  std::error_code error;
  return std::filesystem::is_directory(path, error);
}

// Some scanners give their images such names too.
bool IsTextMatrix(const std::filesystem::path& path) {
  return HasTextName(path) && FindImageIO(path, itk::IOFileModeEnum::ReadMode).IsNull();
}

bool ReadsInSlices(itk::ImageIOBase& io) {
  return std::string_view(io.GetNameOfClass()) == "MetaImageIO" && io.CanStreamRead() &&
         io.GetFileType() == itk::IOFileEnum::Binary && io.GetNumberOfDimensions() == 3 &&
         !TraitsOf(TypeOf(io)).IsWide();
}

void ReadSlices(itk::ImageIOBase& io, std::size_t first, std::size_t count, void* target) {
  SelectWholeImage(io);
  itk::ImageIORegion region = io.GetIORegion();
  region.SetIndex(2, static_cast<itk::IndexValueType>(first));
  region.SetSize(2, count);
  io.SetUseStreamedReading(true);
  io.SetIORegion(region);
  ReadWhole(io, target);
}

}  // namespace

bool IsImageFile(const std::filesystem::path& path) {
  return OnFile("read", path, [&] {
    return IsVendorFile(path) ? !IsEmptyFrame(path)
                              : FindImageIO(path, itk::IOFileModeEnum::ReadMode).IsNotNull();
  });
}

ImageFormat ReadImageFormat(const std::filesystem::path& path, std::optional<std::size_t> volume) {
  return OnFile("read", path, [&] {
    if (IsFolder(path)) return DicomSeries(path).Format();
    if (IsTextMatrix(path)) return ReadTextMatrix(path).Format();
    return IsVendorFile(path) ? ReadVendorHeader(path).format : FormatOf(*Open(path), volume);
  });
}

Image ReadImage(const std::filesystem::path& path, std::optional<std::size_t> volume) {
  return OnFile("read", path, [&] {
    Require(
        volume.value_or(0) == 0 || !(IsFolder(path) || IsVendorFile(path) || IsTextMatrix(path)),
        "it has one volume only");
    if (IsFolder(path)) return DicomSeries(path).Read();
    if (IsVendorFile(path)) return ReadVendorImage(path);
    if (IsTextMatrix(path)) return ReadTextMatrix(path);
    const UnambiguousName name(path);
    const itk::ImageIOBase::Pointer io = Open(name.Path());
    Image image(FormatOf(*io, volume));
    RequireComplete(*io);
    ReadVolume(*io, volume.value_or(0), image);
    return image;
  });
}

Inspection Inspect(const std::filesystem::path& path) {
  return OnFile("read", path, [&]() -> Inspection {
    if (IsVendorFile(path)) return {ReadVendorHeader(path)};
    const itk::ImageIOBase::Pointer io = Open(path);
    ImageFormat format = FormatOf(*io);
    format.type = Narrowed(format.type);
    const bool in_slices = ReadsInSlices(*io);
    if (in_slices) {
      ReadSlices(*io, format.grid.size[2] - 1, 1,
                 std::vector<std::byte>(format.SlicePitch()).data());
    } else if (path.extension() != ".gz") {
      RequireComplete(*io);
    }
    return {{format}, in_slices};
  });
}

void ReadPart(const std::filesystem::path& path, bool in_slices, std::size_t offset,
              std::size_t bytes, void* target) {
  const auto require_within = [&](const ImageFormat& format) {
    Require(offset + bytes <= format.Bytes(), "it changed while the scan was being read");
  };
  OnFile("read", path, [&] {
    const itk::ImageIOBase::Pointer io = in_slices ? Open(path) : nullptr;
    if (io && ReadsInSlices(*io)) {
      const ImageFormat format = FormatOf(*io);
      const std::size_t slice = format.SlicePitch();
      require_within(format);
      if (offset % slice == 0 && bytes % slice == 0)
        return ReadSlices(*io, offset / slice, bytes / slice, target);
    }
    Image image = ReadImage(path);
    if (Narrowed(image.Format().type) != image.Format().type) image = ToFloat(image);
    require_within(image.Format());
    std::memcpy(target, image.Data<std::byte>() + offset, bytes);
  });
}

}  // namespace voxcl
