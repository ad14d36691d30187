#include <itkMetaImageIO.h>
#include <tiffio.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <boost/endian/conversion.hpp>
#include <memory>
#include <regex>

#include "core/extension.h"
#include "core/require.h"
#include "io/byte_reader.h"
#include "io/gzip.h"
#include "io/image_io.h"
#include "io/raw_pixels.h"
#include "io/reader_guards.h"

namespace voxcl {
namespace fs = std::filesystem;
namespace {

/// False if the header's `name` is a list or a pattern of files.
bool Detach(RawPixels& raw, const std::string& name) {
  raw.file = raw.file.parent_path() / name;
  std::error_code error;
  return fs::is_regular_file(raw.file, error);
}

// Each of these gives where the pixels start, or nothing for a file that is in any way unusual.

std::optional<std::uint64_t> InMetaImage(itk::MetaImageIO& io, RawPixels& raw) {
  const MetaImage& header = *io.GetMetaImagePointer();
  const std::string name = header.ElementDataFileName();
  if (header.CompressedData() || !header.BinaryData()) return {};
  raw.big_endian = header.BinaryDataByteOrderMSB();
  if (!boost::iequals(name, "LOCAL")) {
    if (!Detach(raw, name)) return {};
    if (header.HeaderSize() >= 0) return header.HeaderSize();
    // The pixels end the file.
    const std::uint64_t size = fs::file_size(raw.file);
    return size - std::min<std::uint64_t>(size, io.GetImageSizeInBytes());
  }
  const std::string head = HeadOf(raw.file);
  const std::size_t end =
      head.find('\n', std::min(head.find("\nElementDataFile"), head.size()) + 1);
  return header.HeaderSize() == 0 && end != std::string::npos ? std::optional(end + 1)
                                                              : std::nullopt;
}

std::optional<std::uint64_t> InNrrd(const itk::ImageIOBase& io, RawPixels& raw) {
  static const std::regex unusual(R"(\r|\n(line|byte) ?skip:)", std::regex::icase);
  static const std::regex detached(R"(\ndata ?file: (.*))", std::regex::icase);
  const std::string head = HeadOf(raw.file);
  const std::size_t end = head.find("\n\n");
  const std::string header = head.substr(0, end) + '\n';
  if (!header.contains("\nencoding: raw\n") || std::regex_search(header, unusual)) return {};
  raw.big_endian = io.GetByteOrder() == itk::IOByteOrderEnum::BigEndian;
  if (std::smatch name; std::regex_search(header, name, detached))
    return Detach(raw, name[1]) ? std::optional(0) : std::nullopt;
  return end != std::string::npos ? std::optional(end + 2) : std::nullopt;
}

std::optional<std::uint64_t> InNifti(const itk::ImageIOBase& io, RawPixels& raw) {
  constexpr std::uint32_t kHeaderBytes = sizeof(NiftiHeader);
  constexpr double kBitsPerByte = 8;
  const double slope = NiftiField(io, "scl_slope");
  const double start = NiftiField(io, "vox_offset");
  if ((slope != 0 && slope != 1) || NiftiField(io, "scl_inter") != 0 ||
      NiftiField(io, "bitpix") != kBitsPerByte * static_cast<double>(SizeOf(raw.format.type)) ||
      start < kHeaderBytes) {
    return {};
  }
  const NiftiHeader head = ReadNiftiHeader(raw.file);
  const auto* first = reinterpret_cast<const unsigned char*>(head.data());
  raw.big_endian = boost::endian::load_big_u32(first) == kHeaderBytes;
  raw.zeroes_non_finite = true;
  if (!raw.big_endian && boost::endian::load_little_u32(first) != kHeaderBytes) return {};
  return static_cast<std::uint64_t>(start);
}

std::optional<std::uint64_t> InTiffPage(TIFF* file, const ImageFormat& format) {
  const auto has = [&](std::uint32_t tag, auto expected) {
    decltype(expected) value{};
    return TIFFGetFieldDefaulted(file, tag, &value) == 1 && value == expected;
  };
  using Short = std::uint16_t;
  const Size3& size = format.grid.size;
  if (TIFFIsTiled(file) != 0 || !has(TIFFTAG_COMPRESSION, Short{COMPRESSION_NONE}) ||
      !has(TIFFTAG_PHOTOMETRIC, Short{PHOTOMETRIC_MINISBLACK}) ||
      !has(TIFFTAG_ORIENTATION, Short{ORIENTATION_TOPLEFT}) ||
      !has(TIFFTAG_FILLORDER, Short{FILLORDER_MSB2LSB}) ||
      !has(TIFFTAG_IMAGELENGTH, static_cast<std::uint32_t>(size[1])) ||
      TIFFScanlineSize64(file) != format.RowBytes()) {
    return {};
  }
  const std::uint64_t start = TIFFGetStrileOffset(file, 0);
  for (std::uint32_t strip = 1; strip < TIFFNumberOfStrips(file); ++strip) {
    if (TIFFGetStrileOffset(file, strip) != start + strip * TIFFStripSize64(file)) return {};
  }
  return start;
}

void FindTiffPages(RawPixels& raw) {
  const TiffFile file = OpenTiff(raw.file);
  if (!file) return;
  raw.big_endian = TIFFIsBigEndian(file.get()) != 0;
  do {
    const std::optional<std::uint64_t> start = InTiffPage(file.get(), raw.format);
    if (!start) return raw.slices.clear();
    raw.slices.push_back(*start);
  } while (TIFFReadDirectory(file.get()) != 0);
}

std::optional<std::uint64_t> FindStart(itk::ImageIOBase& io, RawPixels& raw) {
  const std::string_view reader = io.GetNameOfClass();
  if (reader == "MetaImageIO") return InMetaImage(static_cast<itk::MetaImageIO&>(io), raw);
  if (raw.format.components != 1) return {};
  if (reader == "NrrdImageIO") return InNrrd(io, raw);
  if (reader == "NiftiImageIO" && Extension(raw.file) == ".nii" && !IsGzip(raw.file))
    return InNifti(io, raw);
  if (reader == "TIFFImageIO") FindTiffPages(raw);
  return {};
}

}  // namespace

std::string HeadOf(const fs::path& file) {
  constexpr std::size_t kLongestHeader = 65536;
  ByteReader reader(file);
  return reader.Bytes(std::min(reader.Size(), kLongestHeader));
}

std::optional<RawPixels> FindRawPixels(itk::ImageIOBase& io, std::optional<std::size_t> volume) {
  RawPixels raw{FormatOf(io, volume), io.GetFileName()};
  const std::size_t slices = raw.format.grid.size[2];
  const std::size_t pitch = raw.format.SlicePitch();
  if (const std::optional<std::uint64_t> start = FindStart(io, raw)) {
    Require(*start + VolumesIn(io) * slices * pitch <= fs::file_size(raw.file), "{}", kCutShort);
    for (std::size_t z = 0; z < slices; ++z)
      raw.slices.push_back(*start + (volume.value_or(0) * slices + z) * pitch);
  }
  if (raw.slices.size() != slices) return {};
  Require(*std::ranges::max_element(raw.slices) + pitch <= fs::file_size(raw.file), "{}",
          kCutShort);
  return raw;
}

bool InflateNifti(itk::ImageIOBase& io, std::size_t volume, Image& image) {
  RawPixels raw{image.Format(), io.GetFileName()};
  if (raw.format.components != 1 || !IsGzip(raw.file)) return false;
  const std::optional<std::uint64_t> start = InNifti(io, raw);
  if (!start) return false;
  const std::size_t bytes = raw.format.Bytes();
  GzipReader file(raw.file);
  std::uint64_t length = file.Skip(*start + volume * bytes);
  length += file.Read({static_cast<char*>(image.Data()), bytes});
  length += file.Skip();
  Require(length >= *start + VolumesIn(io) * bytes, "{}", kCutShort);
  raw.Decode(image.MutableView());
  return true;
}

}  // namespace voxcl
