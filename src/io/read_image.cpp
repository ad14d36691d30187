#include <voxcl/itk/image_file.h>

#include <cstring>
#include <fstream>
#include <future>
#include <vector>

#include "core/extension.h"
#include "core/host_memory.h"
#include "core/require.h"
#include "io/dicom_series.h"
#include "io/image_io.h"
#include "io/inspect.h"
#include "io/on_file.h"
#include "io/raw_pixels.h"
#include "io/reader_guards.h"
#include "io/require_good.h"
#include "io/text_matrix.h"

namespace voxcl {
namespace {

itk::ImageIOBase::Pointer Open(const std::filesystem::path& path) {
  RequireGood(std::ifstream(path));
  itk::ImageIOBase::Pointer io = FindImageIO(path, itk::IOFileModeEnum::ReadMode);
  Require(io.IsNotNull(), "it is damaged, or not in an image format that voxcl reads");
  RequireUsableHeader(*io);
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

std::optional<ImageSource> BoxesOf(itk::ImageIOBase& io, std::optional<std::size_t> volume) {
  const std::optional<RawPixels> raw = FindRawPixels(io, volume);
  if (!raw) return std::nullopt;
  return ImageSource(raw->format, [raw, path = std::filesystem::path(io.GetFileName())](
                                      const Region& region, const MutableImageView& pixels) {
    OnFile("read", path, [&] { raw->Read(region, pixels); });
  });
}

void RequireHostRoom(const ImageFormat& format) {
  const std::uint64_t left =
      format.Bytes() > HostScratchBytes() ? HostMemoryLeft(Swap::kCounted) : format.Bytes();
  Require(
      format.Bytes() <= left,
      "it must be read whole, which takes {}, but the computer has {} free. Uncompressed {} files "
      "can be read in pieces, unless they scale their values or skip bytes",
      InUnits(format.Bytes()), InUnits(left), kFormatsInPieces);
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
    RequireHostRoom(FormatOf(*io, volume));
    Image image(FormatOf(*io, volume));
    const bool is_gzip = Extension(path) == ".nii.gz";
    if (is_gzip && InflateNifti(*io, volume.value_or(0), image)) return image;
    // Checking a compressed file takes another pass over it, so the two run side by side.
    const itk::ImageIOBase::Pointer checked = is_gzip ? Open(name.Path()) : io;
    std::future<void> reading = std::async(is_gzip ? std::launch::async : std::launch::deferred,
                                           [&] { ReadVolume(*io, volume.value_or(0), image); });
    RequireComplete(*checked);
    reading.get();
    return image;
  });
}

ImageSource OpenImage(const std::filesystem::path& path, std::optional<std::size_t> volume) {
  const std::optional<ImageSource> boxes = OnFile("read", path, [&] {
    const bool is_itks = !IsFolder(path) && !IsVendorFile(path) && !IsTextMatrix(path);
    return is_itks ? BoxesOf(*Open(path), volume) : std::nullopt;
  });
  return boxes ? *boxes : ImageSource(ReadImage(path, volume));
}

Inspection Inspect(const std::filesystem::path& path) {
  return OnFile("read", path, [&]() -> Inspection {
    if (IsVendorFile(path)) return {ReadVendorHeader(path)};
    const itk::ImageIOBase::Pointer io = Open(path);
    Inspection found{{FormatOf(*io)}, BoxesOf(*io, std::nullopt)};
    if (!found.boxes && Extension(path) != ".nii.gz") RequireComplete(*io);
    return found;
  });
}

}  // namespace voxcl
