#include "io/grow_file.h"

#include <cstring>
#include <limits>
#include <regex>

#include "core/host_memory.h"
#include "core/require.h"
#include "core/staged_file.h"
#include "io/image_io.h"

namespace voxcl {
namespace fs = std::filesystem;
namespace {

std::optional<RawPixels> RawPixelsOf(const fs::path& path) {
  const itk::ImageIOBase::Pointer io = FindImageIO(path, itk::IOFileModeEnum::ReadMode);
  if (!io || std::string_view(io->GetNameOfClass()) == "TIFFImageIO") return std::nullopt;
  io->ReadImageInformation();
  return FindRawPixels(*io);
}

std::string ResizedNifti(std::string header, const Size3& size) {
  constexpr std::size_t kFirstLength = 42;
  using Length = std::int16_t;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    Require(size[axis] <= std::numeric_limits<Length>::max(),
            "NIfTI holds at most {} voxels a side; try .mha or .nrrd",
            std::numeric_limits<Length>::max());
    const auto length = static_cast<Length>(size[axis]);
    std::memcpy(&header[kFirstLength + axis * sizeof length], &length, sizeof length);
  }
  return header;
}

std::string ResizedText(const std::string& header, const Size3& size, std::size_t axes) {
  static const std::regex line(R"((\nDimSize =|\nsizes:)[ 0-9]*)");
  return std::regex_replace(header, line,
                            fmt::format("$1 {}", fmt::join(size.data(), size.data() + axes, " ")));
}

}  // namespace

std::optional<RawPixels> GrowFile(const fs::path& path, const Size3& size) {
  const std::optional<RawPixels> small = RawPixelsOf(path);
  if (!small) return std::nullopt;
  ImageFormat format = small->format;
  format.grid.size = size;
  std::error_code error;
  const std::uintmax_t space = fs::space(path, error).available;
  // Some network file systems report no space at all.
  Require(space == 0 || space >= format.Bytes(),
          "there is no space left for {}: the disk has {} free", InUnits(format.Bytes()),
          InUnits(space));

  const bool attached = small->file == path;
  std::string header = HeadOf(path).substr(0, attached ? small->slices.front() : std::string::npos);
  header = path.extension() == ".nii" ? ResizedNifti(header, size)
                                      : ResizedText(header, size, format.grid.dimension);
  WriteWholeFile(path, header);
  fs::resize_file(small->file, (attached ? header.size() : 0) + format.Bytes(), error);
  Require(!error, "{}", error.message());
  std::optional<RawPixels> grown = RawPixelsOf(path);
  Require(grown && grown->format.grid.size == size, "its header does not take the size {}", size);
  return grown;
}

}  // namespace voxcl
