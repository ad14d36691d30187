#include "io/reader_guards.h"

#include <gdcmImageRegionReader.h>
#include <itkMetaDataObject.h>
#include <tiffio.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/trim.hpp>
#include <cmath>
#include <cstdint>
#include <fstream>
#include <memory>
#include <regex>
#include <string>
#include <string_view>

#include "core/extension.h"
#include "core/require.h"
#include "io/byte_reader.h"
#include "io/gzip.h"

namespace voxcl {
namespace fs = std::filesystem;
namespace {

// ITK's reader takes 1 for such a spacing.
void RequireNiftiSpacing(const fs::path& path) {
  constexpr std::size_t kLengthsAt = 40;
  constexpr std::size_t kSpacingsAt = 76;
  NiftiHeader header = ReadNiftiHeader(path);
  const bool swapped = header[0] == 0;
  const auto load = [&](auto value, std::size_t at) {
    if (swapped) std::reverse(&header[at], &header[at + sizeof value]);
    return ByteReader::Load<decltype(value)>(&header[at]);
  };
  if (load(std::uint32_t(), 0) != header.size()) return;
  const int axes = std::min<int>(load(std::int16_t(), kLengthsAt), 3);
  for (int axis = 1; axis <= axes; ++axis) {
    const float spacing = load(float(), kSpacingsAt + axis * sizeof spacing);
    Require(load(std::int16_t(), kLengthsAt + axis * sizeof(std::int16_t)) <= 1 ||
                (std::isfinite(spacing) && spacing != 0),
            "its spacing pixdim[{}] is {}", axis, spacing);
  }
}

// ITK's reader cuts a line's last number at its comma, and names no line when it fails.
void RequireMetaImageNumbers(const fs::path& path) {
  static const std::regex bad(
      R"(^\s*(ElementS(pacing|ize)|Offset|Origin|Position|TransformMatrix|Rotation|Orientation))"
      R"(\s*=.*(\d,\d|\b(nan|NaN|inf|Inf)\b))");
  constexpr std::size_t kLongestLine = 500;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line) && !line.starts_with("ElementDataFile");) {
    Require(!std::regex_search(line.substr(0, kLongestLine), bad),
            "its line \"{:.100}\" needs finite numbers with decimal points",
            boost::trim_copy(line));
  }
}

bool IsCompleteNifti(const itk::ImageIOBase& io) {
  fs::path data = io.GetFileName();
  if (Extension(data) == ".hdr")
    data.replace_extension(data.extension() == ".hdr" ? ".img" : ".IMG");
  if (!std::ifstream(data)) return true;
  constexpr double kBitsPerByte = 8;
  const bool vector = io.GetPixelType() == itk::IOPixelEnum::VECTOR;
  const auto values =
      static_cast<double>(vector ? io.GetImageSizeInComponents() : io.GetImageSizeInPixels());
  const double end =
      NiftiField(io, "vox_offset") + values * NiftiField(io, "bitpix") / kBitsPerByte;
  return static_cast<double>(IsGzip(data) ? GzipReader(data).Skip() : fs::file_size(data)) >= end;
}

bool IsCompleteTiff(const itk::ImageIOBase& io) {
  const TiffFile file = OpenTiff(io.GetFileName());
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

bool EndsWithMarker(const itk::ImageIOBase& io, std::string_view marker) {
  constexpr std::size_t kTail = 4096;
  ByteReader file(io.GetFileName());
  file.Seek(file.Size() - std::min(file.Size(), kTail));
  return file.Bytes(file.Size() - file.Position()).contains(marker);
}

bool IsCompleteDicom(const itk::ImageIOBase& io) {
  gdcm::ImageRegionReader reader;
  reader.SetFileName(io.GetFileName());
  if (!reader.ReadInformation()) return true;
  const gdcm::Image& image = reader.GetImage();
  if (image.GetTransferSyntax().IsEncapsulated()) return EndsWithMarker(io, "\xFE\xFF\xDD\xE0");
  constexpr std::size_t kBitsPerByte = 8;
  const gdcm::PixelFormat& pixel = image.GetPixelFormat();
  const std::size_t bits =
      io.GetImageSizeInPixels() * pixel.GetSamplesPerPixel() * pixel.GetBitsAllocated();
  // Deflated and subsampled pixels take less room than their count says.
  const bool plain = !image.GetTransferSyntax().IsEncoded() && pixel.GetSamplesPerPixel() == 1;
  return !plain ||
         reader.GetStreamCurrentPosition() + bits / kBitsPerByte <= fs::file_size(io.GetFileName());
}

}  // namespace

NiftiHeader ReadNiftiHeader(const fs::path& path) {
  NiftiHeader header{};
  if (IsGzip(path)) {
    GzipReader(path).Read(header);
  } else {
    std::ifstream(path, std::ios::binary).read(header.data(), header.size());
  }
  return header;
}

double NiftiField(const itk::ImageIOBase& io, const char* name) {
  std::string text = "0";
  itk::ExposeMetaData(io.GetMetaDataDictionary(), name, text);
  return std::stod(text);
}

TiffFile OpenTiff(const fs::path& path) {
  // Scanners add private tags, about each of which libtiff would print a warning.
  [[maybe_unused]] static const TIFFErrorHandler silenced = TIFFSetWarningHandler(nullptr);
  return {TIFFOpen(path.string().c_str(), "rm"), TIFFClose};
}

void RequireUsableHeader(const itk::ImageIOBase& io) {
  const std::string_view reader = io.GetNameOfClass();
  if (reader == "NiftiImageIO") RequireNiftiSpacing(io.GetFileName());
  if (reader == "MetaImageIO") RequireMetaImageNumbers(io.GetFileName());
}

void RequireComplete(const itk::ImageIOBase& io) {
  const std::string_view reader = io.GetNameOfClass();
  Require(reader != "NiftiImageIO" || IsCompleteNifti(io), "{}", kCutShort);
  Require(reader != "PNGImageIO" || EndsWithMarker(io, "IEND"), "{}", kCutShort);
  Require(reader != "GDCMImageIO" || IsCompleteDicom(io), "{}", kCutShort);
  Require(reader != "TIFFImageIO" || IsCompleteTiff(io), "{}", kCutShort);
}

// A marker in the last byte shows whether it was written. A second one rules out a pixel that has
// the marker's value.
void ReadWhole(itk::ImageIOBase& io, void* pixels) {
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
  if (Extension(path_) != ".nii.gz" || !fs::exists(path_, error) ||
      !fs::exists(path_.parent_path() / path_.stem(), error)) {
    return;
  }
  copy_.emplace(fs::temp_directory_path() / path_.filename());
  fs::copy_file(path_, copy_->Path(), error);
  Require(!error, "{}", error.message());
}

}  // namespace voxcl
