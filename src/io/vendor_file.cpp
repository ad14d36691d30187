#include "io/vendor_file.h"

#include <cmath>
#include <map>
#include <vector>

#include "core/extension.h"
#include "io/byte_reader.h"

namespace voxcl {
namespace {

using std::int32_t;
using std::uint16_t;
using std::uint32_t;

constexpr double kMillimetresPerCentimetre = 10;

/// A header, and where its pixels are.
struct Contents {
  VendorHeader header;
  std::size_t pixels_at = 0;
  std::size_t plain_bytes = 0;  ///< Of each pixel; 0 if they are compressed.
  std::size_t codes_at = 0;
};

ImageFormat CentredDetector(const Size3& size, double pitch_x, double pitch_y, PixelType type,
                            const ByteReader& file) {
  Grid grid = Grid::Centred(size, {pitch_x, pitch_y, 1});
  grid.origin[2] = 0;
  grid.dimension = size[2] == 1 ? 2 : 3;
  const ImageFormat format{grid, type};
  format.Validate();
  // Every pixel takes at least a byte, so a damaged size allocates nothing.
  Require(grid.VoxelCount() <= file.Size(), "it is cut short or damaged");
  return format;
}

// Varian marks a missing value with a huge one.
double OrZero(double value) {
  constexpr double kLargestMeasured = 5000;
  return std::abs(value) < kLargestMeasured ? value : 0;
}

std::map<std::string, double> XimProperties(ByteReader& file) {
  enum : uint32_t { kInteger = 0, kDouble = 1 };
  std::map<std::string, double> properties;
  for (auto left = file.Next<uint32_t>(); left > 0; --left) {
    const std::string name = file.Bytes(file.Next<uint32_t>());
    const auto type = file.Next<uint32_t>();
    if (type == kInteger) {
      properties[name] = file.Next<int32_t>();
    } else if (type == kDouble) {
      properties[name] = file.Next<double>();
    } else {
      file.Skip(file.Next<uint32_t>());
    }
  }
  return properties;
}

std::optional<ViewGeometry> XimView(std::map<std::string, double>& properties) {
  const auto angle = properties.find("KVSourceRtn");
  if (angle == properties.end() || OrZero(angle->second) != angle->second) return std::nullopt;
  const auto length = [&](const char* name) {
    return kMillimetresPerCentimetre * OrZero(properties[name]);
  };
  ViewGeometry view{length("KVSourceVrt"), 0, 180 - angle->second};
  if (length("KVSourceVrt") != 0 && length("KVDetectorVrt") != 0) {
    view.source_to_detector = length("KVSourceVrt") - length("KVDetectorVrt");
  }
  view.projection_offset_x = length("KVDetectorLat");
  view.projection_offset_y = length("KVDetectorLng");
  return view;
}

constexpr std::size_t kXimWidthAt = 12;

Contents ParseXim(ByteReader& file) {
  Require(file.Bytes(8).contains("VMS.XI"), "it is not a Varian XIM file");
  const Size3 size{file.At<uint32_t>(kXimWidthAt), file.Next<uint32_t>(), 1};
  file.Skip(sizeof(uint32_t));
  const auto pixel_bytes = file.Next<uint32_t>();
  const bool compressed = file.Next<uint32_t>() != 0;
  Contents contents;
  if (compressed) {
    const auto code_bytes = file.Next<uint32_t>();
    contents.codes_at = file.Position();
    file.Skip(code_bytes);
  } else {
    Require(pixel_bytes == 2 || pixel_bytes == 4, "it has pixels of {} bytes", pixel_bytes);
    contents.plain_bytes = pixel_bytes;
  }
  const auto data_bytes = file.Next<uint32_t>();
  contents.pixels_at = file.Position();
  file.Skip(data_bytes + (compressed ? sizeof(uint32_t) : 0));
  file.Skip(file.Next<uint32_t>() * sizeof(uint32_t));  // The histogram.

  std::map<std::string, double> properties = XimProperties(file);
  const auto pitch = [&](const char* name) {
    return OrZero(properties[name]) > 0 ? kMillimetresPerCentimetre * properties[name] : 1;
  };
  contents.header = {
      CentredDetector(size, pitch("PixelWidth"), pitch("PixelHeight"), PixelType::kFloat32, file),
      XimView(properties)};
  return contents;
}

Contents ParseHnd(ByteReader& file) {
  constexpr std::size_t kHeaderBytes = 1024;
  constexpr std::size_t kFileLengthAt = 32;
  constexpr std::size_t kWidthAt = 120;
  constexpr std::size_t kDoublesAt = 168;
  enum {
    kSad = 1,
    kSfd = 2,
    kLongitudinal = 14,
    kLateral = 15,
    kPitchX = 23,
    kPitchY = 24,
    kAngle = 33
  };
  const auto field = [&](std::size_t index) {
    return file.At<double>(kDoublesAt + index * sizeof(double));
  };
  file.Seek(file.At<uint32_t>(kFileLengthAt));
  const Size3 size{file.At<uint32_t>(kWidthAt), file.Next<uint32_t>(), 1};

  // No gantry is 3 m or 30 cm across, so the size of this distance tells its unit.
  constexpr double kMostCentimetres = 300;
  const double unit = OrZero(field(kSad)) < kMostCentimetres ? kMillimetresPerCentimetre : 1;
  ViewGeometry view{unit * OrZero(field(kSad)), unit * OrZero(field(kSfd)), field(kAngle)};
  view.projection_offset_x = unit * OrZero(field(kLateral));
  view.projection_offset_y = unit * OrZero(field(kLongitudinal));
  const ImageFormat format =
      CentredDetector(size, field(kPitchX), field(kPitchY), PixelType::kFloat32, file);
  return {{format, view}, kHeaderBytes + (size[1] - 1) * size[0] / 4, 0, kHeaderBytes};
}

Contents ParseHis(ByteReader& file) {
  constexpr uint16_t kMagic = 0x7000;
  constexpr std::size_t kFileHeaderBytes = 68;
  constexpr std::size_t kImageHeaderBytesAt = 10;
  constexpr double kPanelWidth = 409.6;
  Require(file.Next<uint16_t>() == kMagic, "it is not a HIS file");
  const std::size_t pixels_at = kFileHeaderBytes + file.At<uint16_t>(kImageHeaderBytesAt);
  const std::array<std::size_t, 4> corners{file.Next<uint16_t>(), file.Next<uint16_t>(),
                                           file.Next<uint16_t>(), file.Next<uint16_t>()};
  const Size3 size{corners[2] - corners[0] + 1, corners[3] - corners[1] + 1, file.Next<uint16_t>()};
  const ImageFormat format =
      CentredDetector(size, kPanelWidth / static_cast<double>(size[0]),
                      kPanelWidth / static_cast<double>(size[1]), PixelType::kUInt16, file);
  file.Seek(pixels_at + format.Bytes());
  return {{format, std::nullopt, true}, pixels_at, sizeof(uint16_t)};
}

Contents Parse(const std::filesystem::path& path, ByteReader& file) {
  if (Extension(path) == ".xim") return ParseXim(file);
  return Extension(path) == ".hnd" ? ParseHnd(file) : ParseHis(file);
}

// The first row and one more pixel are plain. Each later one is a difference from left + above -
// above left, in 1, 2 or 4 bytes as a 2-bit code says.
void Decompress(ByteReader& file, const Contents& contents, Image& image) {
  const std::size_t width = image.GetGrid().size[0];
  file.Seek(contents.codes_at);
  const std::string bytes = file.Bytes(file.Size() - contents.codes_at);
  std::vector<uint32_t> pixels(image.GetGrid().VoxelCount());
  std::size_t at = contents.pixels_at - contents.codes_at;
  for (std::size_t pixel = 0; pixel < pixels.size(); ++pixel) {
    constexpr unsigned kFourBytes = 2;
    const std::size_t index = pixel - width - 1;
    const unsigned code =
        pixel <= width ? kFourBytes
                       : static_cast<unsigned char>(bytes[index / 4]) >> (index % 4 * 2) & 3U;
    if (code > kFourBytes || at + (1U << code) > bytes.size())
      throw InvalidArgument("it is cut short or damaged");
    // NOLINTNEXTLINE(bugprone-signed-char-misuse): a difference has a sign.
    if (code == 0) pixels[pixel] = static_cast<uint32_t>(static_cast<std::int8_t>(bytes[at]));
    if (code == 1)
      pixels[pixel] = static_cast<uint32_t>(ByteReader::Load<std::int16_t>(&bytes[at]));
    if (code == kFourBytes) pixels[pixel] = ByteReader::Load<uint32_t>(&bytes[at]);
    at += 1U << code;
    if (pixel > width) pixels[pixel] += pixels[pixel - 1] + pixels[pixel - width] - pixels[index];
    image.Data<float>()[pixel] = static_cast<float>(static_cast<int32_t>(pixels[pixel]));
  }
}

template <class Stored, class Pixel>
void ReadPlain(ByteReader& file, Image& image) {
  const std::size_t count = image.GetGrid().VoxelCount();
  const std::string bytes = file.Bytes(count * sizeof(Stored));
  for (std::size_t pixel = 0; pixel < count; ++pixel) {
    image.Data<Pixel>()[pixel] =
        static_cast<Pixel>(ByteReader::Load<Stored>(&bytes[pixel * sizeof(Stored)]));
  }
}

}  // namespace

bool IsVendorFile(const std::filesystem::path& path) {
  const std::string extension = Extension(path);
  return extension == ".xim" || extension == ".hnd" || extension == ".his";
}

bool IsEmptyFrame(const std::filesystem::path& path) {
  return Extension(path) == ".xim" && ByteReader(path).At<uint32_t>(kXimWidthAt) == 0;
}

VendorHeader ReadVendorHeader(const std::filesystem::path& path) {
  ByteReader file(path);
  return Parse(path, file).header;
}

Image ReadVendorImage(const std::filesystem::path& path) {
  ByteReader file(path);
  const Contents contents = Parse(path, file);
  Image image(contents.header.format);
  file.Seek(contents.pixels_at);
  if (contents.plain_bytes == 0) {
    Decompress(file, contents, image);
  } else if (image.Format().type == PixelType::kUInt16) {
    ReadPlain<uint16_t, uint16_t>(file, image);
  } else if (contents.plain_bytes == sizeof(uint16_t)) {
    ReadPlain<uint16_t, float>(file, image);
  } else {
    ReadPlain<int32_t, float>(file, image);
  }
  return image;
}

}  // namespace voxcl
