#include "io/reader_guards.h"

#include <itkMetaDataObject.h>
#include <tiffio.h>
#include <zlib.h>

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "core/require.h"
#include "io/byte_reader.h"

namespace voxcl::itk {
namespace fs = std::filesystem;
namespace {

constexpr const char* kCutShort = "its pixel data is cut short or damaged";

double NiftiField(const ::itk::ImageIOBase& io, const char* name) {
  std::string text = "0";
  ::itk::ExposeMetaData(io.GetMetaDataDictionary(), name, text);
  return std::stod(text);
}

bool IsCompleteNifti(const ::itk::ImageIOBase& io) {
  fs::path data = io.GetFileName();
  if (data.extension() == ".hdr") data.replace_extension(".img");
  // zlib reads plain files too.
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> file(gzopen(data.string().c_str(), "rb"),
                                                        gzclose);
  if (!file) return true;
  constexpr double kBitsPerByte = 8;
  const bool vector = io.GetPixelType() == ::itk::IOPixelEnum::VECTOR;
  const auto values =
      static_cast<double>(vector ? io.GetImageSizeInComponents() : io.GetImageSizeInPixels());
  const double end =
      NiftiField(io, "vox_offset") + values * NiftiField(io, "bitpix") / kBitsPerByte;
  return gzseek(file.get(), static_cast<z_off_t>(end) - 1, SEEK_SET) >= 0 &&
         gzgetc(file.get()) >= 0;
}

bool IsCompleteTiff(const ::itk::ImageIOBase& io) {
  // Scanners add private tags, about each of which libtiff would print a warning.
  [[maybe_unused]] static const TIFFErrorHandler silenced = TIFFSetWarningHandler(nullptr);
  const std::unique_ptr<TIFF, void (*)(TIFF*)> file(TIFFOpen(io.GetFileName(), "r"), TIFFClose);
  if (!file) return false;
  const std::uintmax_t size = fs::file_size(io.GetFileName());
  do {
    const std::uint32_t last =
        (TIFFIsTiled(file.get()) != 0 ? TIFFNumberOfTiles : TIFFNumberOfStrips)(file.get()) - 1;
    if (TIFFGetStrileOffset(file.get(), last) + TIFFGetStrileByteCount(file.get(), last) > size)
      return false;
    if (TIFFLastDirectory(file.get()) != 0) return true;
  } while (TIFFReadDirectory(file.get()) != 0);
  return false;
}

bool IsCompletePng(const ::itk::ImageIOBase& io) {
  constexpr std::size_t kTail = 4096;
  ByteReader file(io.GetFileName());
  file.Seek(file.Size() - std::min(file.Size(), kTail));
  return file.Bytes(file.Size() - file.Position()).find("IEND") != std::string::npos;
}

}  // namespace

void RequireComplete(const ::itk::ImageIOBase& io) {
  const std::string_view reader = io.GetNameOfClass();
  Require(reader != "NiftiImageIO" || IsCompleteNifti(io), "{}", kCutShort);
  Require(reader != "PNGImageIO" || IsCompletePng(io), "{}", kCutShort);
  Require(reader != "TIFFImageIO" || IsCompleteTiff(io), "{}", kCutShort);
}

// A marker in the last byte shows whether it was written. A second one rules out a pixel that has
// the marker's value.
void ReadWhole(::itk::ImageIOBase& io, void* pixels) {
  const std::size_t bytes =
      io.GetIORegion().GetNumberOfPixels() * io.GetNumberOfComponents() * io.GetComponentSize();
  std::uint8_t& last = static_cast<std::uint8_t*>(pixels)[bytes - 1];
  for (const std::uint8_t marker : {0xA5, 0x5A}) {
    last = marker;
    io.Read(pixels);
    if (last != marker) return;
  }
  throw InvalidArgument(kCutShort);
}

UnambiguousName::UnambiguousName(fs::path path) : path_(std::move(path)) {
  std::error_code error;
  if (path_.extension() != ".gz" || path_.stem().extension() != ".nii" ||
      !fs::exists(path_, error) || !fs::exists(path_.parent_path() / path_.stem(), error)) {
    return;
  }
  copy_.emplace(fs::temp_directory_path() / path_.filename());
  fs::copy_file(path_, copy_->Path(), error);
  Require(!error, "{}", error.message());
}

}  // namespace voxcl::itk
