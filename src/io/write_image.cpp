#include <voxcl/itk/image_file.h>

#include <cerrno>
#include <cstring>
#include <regex>
#include <vector>

#include "core/extension.h"
#include "core/host_memory.h"
#include "core/pixel_traits.h"
#include "core/require.h"
#include "core/staged_file.h"
#include "io/grow_file.h"
#include "io/gzip.h"
#include "io/image_io.h"
#include "io/on_file.h"
#include "io/text_matrix.h"

namespace voxcl {
namespace {

itk::IOComponentEnum ComponentFor(PixelType type) {
  return WithPixel(
      type, [](auto pixel) { return itk::ImageIOBase::MapPixelType<decltype(pixel)>::CType; });
}

// ITK's MetaImage writer returns normally from a full disk. Only errno tells.
void WriteWhole(itk::ImageIOBase& io, const void* pixels) {
  errno = 0;
  io.Write(pixels);
  const int error = errno;
  bool failed = error == ENOSPC || error == EFBIG || error == EIO;
#ifdef EDQUOT
  failed = failed || error == EDQUOT;
#endif
  if (failed) throw InvalidArgument(std::generic_category().message(error));
}

// These headers name their data file, and take some names for a list of files or a printf format.
void RequirePlainDataName(const std::filesystem::path& path) {
  static const std::regex detached(R"([\s\S]*\.(mhd|nhdr))", std::regex::icase);
  static const std::regex special(R"(^LIST|^\s|[%\r\n])");
  const std::string name = path.filename().string();
  Require(!std::regex_match(name, detached) || !std::regex_search(name, special),
          "a header cannot name a data file that starts with LIST or a space, or has a % or a line "
          "break; "
          "rename it, or use .mha or .nrrd");
}

// To within what float32 numbers in a header allow.
bool IsPlacedAlike(const Grid& a, const Grid& b) {
  constexpr double kTolerance = 1e-3;
  const auto close = [](double x, double y) {
    return std::abs(x - y) <= kTolerance * std::max(1.0, std::abs(y));
  };
  const auto alike = [&](const auto& x, const auto& y, std::size_t first) {
    return std::equal(&x[first], &x[first] + b.dimension, &y[first], close);
  };
  return alike(a.origin, b.origin, 0) && alike(a.spacing, b.spacing, 0) &&
         alike(a.direction, b.direction, 0) && alike(a.direction, b.direction, 3);
}

// A .nii.gz file is written plain and compressed afterwards, so that it can come in pieces.
std::filesystem::path PlainPath(const StagedFile& file) {
  return Extension(file.Path()) == ".nii.gz" ? file.Path().replace_extension() : file.Path();
}

void Finish(StagedFile& file, const std::filesystem::path& path) {
  if (PlainPath(file) != file.Path()) {
    OnFile("write", path, [&] {
      Gzip(PlainPath(file), file.Path());
      std::filesystem::remove(PlainPath(file));
    });
  }
  file.Commit();
}

void WriteStaged(const StagedFile& file, const ImageView& image) {
  const std::filesystem::path path = PlainPath(file);
  if (HasTextName(path)) return WriteWholeFile(path, AsTextMatrix(image, path));
  RequirePlainDataName(path);
  const Grid& grid = image.format.grid;
  const auto axes = static_cast<unsigned>(grid.dimension);
  const itk::ImageIOBase::Pointer io = FindImageIO(path, itk::IOFileModeEnum::WriteMode);
  Require(io.IsNotNull(), "its extension names no image format; try .mha, .nrrd or .nii.gz");
  io->SetNumberOfDimensions(axes);
  for (unsigned axis = 0; axis < axes; ++axis) {
    io->SetDimensions(axis, grid.size[axis]);
    io->SetSpacing(axis, grid.spacing[axis]);
    io->SetOrigin(axis, grid.origin[axis]);
    std::vector<double> direction(axes);
    for (unsigned row = 0; row < axes; ++row) direction[row] = grid.direction[3 * row + axis];
    io->SetDirection(axis, direction);
  }
  io->SetComponentType(ComponentFor(image.format.type));
  io->SetNumberOfComponents(static_cast<unsigned>(image.format.components));
  io->SetPixelType(image.format.components == 1 ? itk::IOPixelEnum::SCALAR
                                                : itk::IOPixelEnum::VECTOR);
  SelectWholeImage(*io);
  WriteWhole(*io, image.data);

  // Some writers drop slices or components without a word.
  const ImageFormat written = ReadImageFormat(path);
  Require(written.grid.size == grid.size && written.type == image.format.type &&
              written.components == image.format.components,
          "this file format cannot hold a {}D image of {} x {} pixels; try .mha, .nrrd or .nii.gz",
          axes, image.format.components, Name(image.format.type));

  // A field means nothing without its place, and NIfTI and DICOM are trusted to keep one.
  const std::string_view writer = io->GetNameOfClass();
  const bool field = image.format.components == axes && !TraitsOf(image.format.type).integer;
  const bool placed = field || writer == "NiftiImageIO" || writer == "GDCMImageIO";
  Require(
      (!placed || IsPlacedAlike(written.grid, grid)) && (!field || written.grid.dimension == axes),
      "this file format cannot hold the image's axes, origin, spacing and direction; try .mha or "
      ".nrrd");
}

void WriteSample(const StagedFile& file, const ImageFormat& format) {
  ImageFormat small = format.Packed();
  for (std::size_t& length : small.grid.size) length = std::min<std::size_t>(length, 2);
  const std::vector<double> zeros(small.grid.VoxelCount() * small.components);
  WriteStaged(file, {small, zeros.data()});
}

void RequireHostRoom(const std::filesystem::path& path, const ImageFormat& format) {
  const std::uint64_t left = HostMemoryLeft(Swap::kCounted);
  Require(format.Bytes() + HostScratchBytes() <= left,
          "a {} file cannot be written in pieces, and the whole image takes {}, but the computer "
          "has {} free. {} files can",
          Extension(path), InUnits(format.Bytes()), InUnits(left), kFormatsInPieces);
}

}  // namespace

// Only writing tells which pixel types a format takes, so this writes a few voxels and drops them.
void CheckWritable(const std::filesystem::path& path, const ImageFormat& format) {
  format.Validate();
  OnFile("write", path, [&] { WriteSample(StagedFile(path), format); });
}

void WriteImage(const ImageFormat& format, const std::filesystem::path& path,
                const std::function<void(const ImageTarget&)>& produce) {
  format.Validate();
  StagedFile file(path);
  const std::optional<RawPixels> raw = OnFile("write", path, [&] {
    WriteSample(file, format);
    std::optional<RawPixels> grown = GrowFile(PlainPath(file), format.grid.size);
    if (!grown) RequireHostRoom(path, format.Packed());
    return grown;
  });
  if (raw) {
    produce(ImageTarget(format, [&](const Region& region, const ImageView& pixels) {
      OnFile("write", path, [&] { raw->Write(region, pixels); });
    }));
    return Finish(file, path);
  }
  Image whole(format.Packed());
  // The system counts memory only once it is touched, and the work plans with what is left.
  std::memset(whole.Data(), 0, whole.Format().Bytes());
  produce(ImageTarget(whole.MutableView()));
  WriteImage(whole, path);
}

void WriteImage(const ImageView& image, const std::filesystem::path& path) {
  image.format.Validate();
  Require(image.data != nullptr && image.format.IsPacked(),
          "an image to write needs pixels, with no padding between its rows");
  StagedFile file(path);
  OnFile("write", path, [&] { WriteStaged(file, image); });
  Finish(file, path);
}

}  // namespace voxcl
