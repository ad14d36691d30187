#include <voxcl/itk/image_file.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <fstream>
#include <limits>
#include <vector>

#include "core/require.h"
#include "io/image_io.h"
#include "io/image_slices.h"
#include "io/reader_guards.h"

namespace voxcl::itk {
namespace {

using Component = ::itk::IOComponentEnum;

PixelType TypeFor(Component stored) {
  switch (stored) {
    case Component::UCHAR:
      return PixelType::kUInt8;
    case Component::CHAR:
    case Component::SHORT:
      return PixelType::kInt16;
    case Component::USHORT:
      return PixelType::kUInt16;
    default:
      return PixelType::kFloat32;
  }
}

bool KeepsItsType(Component stored) {
  return stored == Component::UCHAR || stored == Component::SHORT || stored == Component::USHORT ||
         stored == Component::FLOAT;
}

::itk::ImageIOBase::Pointer Open(const std::filesystem::path& path) {
  std::error_code error;
  Require(!std::filesystem::is_directory(path, error), "it is a folder");
  if (!std::ifstream(path)) throw InvalidArgument(std::generic_category().message(errno));
  ::itk::ImageIOBase::Pointer io = FindImageIO(path, ::itk::IOFileModeEnum::ReadMode);
  Require(io.IsNotNull(), "it is damaged, or not in an image format that voxcl reads");
  io->ReadImageInformation();
  return io;
}

ImageFormat FormatOf(const ::itk::ImageIOBase& io) {
  const unsigned axes = io.GetNumberOfDimensions();
  for (unsigned axis = 3; axis < axes; ++axis) {
    Require(io.GetDimensions(axis) == 1, "it is {}D, with {} volumes; only 2D and 3D are supported",
            axes, io.GetDimensions(axis));
  }
  Grid grid;
  grid.dimension = std::clamp(axes, 2U, 3U);
  for (unsigned axis = 0; axis < std::min(axes, 3U); ++axis) {
    grid.size[axis] = io.GetDimensions(axis);
    grid.origin[axis] = io.GetOrigin(axis);
    grid.spacing[axis] = std::abs(io.GetSpacing(axis));
    // As in ITK, a negative spacing means a flipped axis.
    const double sign = std::copysign(1.0, io.GetSpacing(axis));
    for (unsigned row = 0; row < std::min(axes, 3U); ++row) {
      grid.direction[3 * row + axis] = sign * io.GetDirection(axis)[row];
    }
  }
  const ImageFormat format{grid, TypeFor(io.GetComponentType()), io.GetNumberOfComponents()};
  format.Validate();
  return format;
}

template <class Stored, class Pixel>
void ReadConverted(::itk::ImageIOBase& io, Image& image) {
  std::vector<Stored> stored(io.GetImageSizeInComponents());
  ReadWhole(io, stored.data());
  std::transform(stored.begin(), stored.end(), image.Data<Pixel>(), [](Stored value) {
    // NOLINTNEXTLINE(bugprone-signed-char-misuse): int8 pixels are numbers.
    const auto pixel = static_cast<Pixel>(value);
    const bool kept = std::numeric_limits<Stored>::is_integer
                          ? static_cast<long double>(pixel) == static_cast<long double>(value)
                          : std::isfinite(pixel) == std::isfinite(value);
    Require(kept, "it holds the value {}, which float32 cannot", value);
    return pixel;
  });
}

void ReadPixels(::itk::ImageIOBase& io, Image& image) {
  SelectWholeImage(io);
  if (KeepsItsType(io.GetComponentType())) return ReadWhole(io, image.Data());
  switch (io.GetComponentType()) {
    case Component::CHAR:
      return ReadConverted<std::int8_t, std::int16_t>(io, image);
    case Component::INT:
      return ReadConverted<int, float>(io, image);
    case Component::UINT:
      return ReadConverted<unsigned, float>(io, image);
    case Component::LONG:
      return ReadConverted<long, float>(io, image);
    case Component::ULONG:
      return ReadConverted<unsigned long, float>(io, image);
    case Component::LONGLONG:
      return ReadConverted<long long, float>(io, image);
    case Component::ULONGLONG:
      return ReadConverted<unsigned long long, float>(io, image);
    case Component::DOUBLE:
      return ReadConverted<double, float>(io, image);
    default:
      throw InvalidArgument("its pixel type is not supported");
  }
}

bool ReadsInSlices(::itk::ImageIOBase& io) {
  return std::string_view(io.GetNameOfClass()) == "MetaImageIO" && io.CanStreamRead() &&
         io.GetFileType() == ::itk::IOFileEnum::Binary && io.GetNumberOfDimensions() == 3 &&
         KeepsItsType(io.GetComponentType());
}

void ReadSlices(::itk::ImageIOBase& io, std::size_t first, std::size_t count, void* target) {
  SelectWholeImage(io);
  ::itk::ImageIORegion region = io.GetIORegion();
  region.SetIndex(2, static_cast<::itk::IndexValueType>(first));
  region.SetSize(2, count);
  io.SetUseStreamedReading(true);
  io.SetIORegion(region);
  ReadWhole(io, target);
}

}  // namespace

bool IsImageFile(const std::filesystem::path& path) {
  return OnFile("read", path, [&] {
    return IsVendorFile(path) ? !IsEmptyFrame(path)
                              : FindImageIO(path, ::itk::IOFileModeEnum::ReadMode).IsNotNull();
  });
}

ImageFormat ReadImageFormat(const std::filesystem::path& path) {
  return OnFile("read", path, [&] {
    return IsVendorFile(path) ? ReadVendorHeader(path).format : FormatOf(*Open(path));
  });
}

Image ReadImage(const std::filesystem::path& path) {
  return OnFile("read", path, [&] {
    if (IsVendorFile(path)) return ReadVendorImage(path);
    const UnambiguousName name(path);
    const ::itk::ImageIOBase::Pointer io = Open(name.Path());
    Image image(FormatOf(*io));
    RequireComplete(*io);
    ReadPixels(*io, image);
    return image;
  });
}

Inspection Inspect(const std::filesystem::path& path) {
  return OnFile("read", path, [&]() -> Inspection {
    if (IsVendorFile(path)) return {ReadVendorHeader(path)};
    const ::itk::ImageIOBase::Pointer io = Open(path);
    const ImageFormat format = FormatOf(*io);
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
    const ::itk::ImageIOBase::Pointer io = in_slices ? Open(path) : nullptr;
    if (io && ReadsInSlices(*io)) {
      const ImageFormat format = FormatOf(*io);
      const std::size_t slice = format.SlicePitch();
      require_within(format);
      if (offset % slice == 0 && bytes % slice == 0)
        return ReadSlices(*io, offset / slice, bytes / slice, target);
    }
    const Image image = ReadImage(path);
    require_within(image.Format());
    std::memcpy(target, image.Data<std::byte>() + offset, bytes);
  });
}

}  // namespace voxcl::itk
