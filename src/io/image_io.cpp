#include "io/image_io.h"

#include <gdcmTrace.h>
#include <itkImageIOFactory.h>
// Registers the readers and writers that the build names.
#include <itkImageIOFactoryRegisterManager.h>

#include <itkMetaImageIO.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <mutex>

#include "core/extension.h"
#include "core/require.h"
#include "io/dicom_probe.h"

namespace voxcl {
namespace {

bool HasMetaImageName(const std::filesystem::path& path) {
  return Extension(path) == ".mha" || Extension(path) == ".mhd";
}

}  // namespace

itk::ImageIOBase::Pointer FindImageIO(const std::filesystem::path& path, itk::IOFileModeEnum mode) {
  // GDCM would print pages about every scanner's private tags.
  static std::once_flag silenced;
  std::call_once(silenced, gdcm::Trace::WarningOff);
  if (mode == itk::IOFileModeEnum::ReadMode) {
    const DicomKind kind = ProbeDicom(path);
    if (kind == DicomKind::kCutShort || kind == DicomKind::kOther) return nullptr;
  }
  itk::ImageIOBase::Pointer io = itk::ImageIOFactory::CreateImageIO(path.string().c_str(), mode);
  // This reader alone does not know its extensions in upper case.
  const bool upper_case = path.extension() != Extension(path);
  if (!io && upper_case && HasMetaImageName(path)) io = itk::MetaImageIO::New();
  if (io) io->SetFileName(path.string());
  return io;
}

PixelType TypeOf(const itk::ImageIOBase& io) {
  using Component = itk::IOComponentEnum;
  static const std::map<Component, PixelType> types{
      {Component::UCHAR, PixelTypeOf<unsigned char>()},
      {Component::CHAR, PixelTypeOf<signed char>()},
      {Component::USHORT, PixelTypeOf<unsigned short>()},
      {Component::SHORT, PixelTypeOf<short>()},
      {Component::UINT, PixelTypeOf<unsigned>()},
      {Component::INT, PixelTypeOf<int>()},
      {Component::ULONG, PixelTypeOf<unsigned long>()},
      {Component::LONG, PixelTypeOf<long>()},
      {Component::ULONGLONG, PixelTypeOf<unsigned long long>()},
      {Component::LONGLONG, PixelTypeOf<long long>()},
      {Component::FLOAT, PixelTypeOf<float>()},
      {Component::DOUBLE, PixelTypeOf<double>()}};
  const auto found = types.find(io.GetComponentType());
  if (found == types.end()) throw InvalidArgument("its pixel type is not supported");
  return found->second;
}

std::size_t VolumesIn(const itk::ImageIOBase& io) {
  std::size_t volumes = 1;
  for (unsigned axis = 3; axis < io.GetNumberOfDimensions(); ++axis)
    volumes *= io.GetDimensions(axis);
  return volumes;
}

ImageFormat FormatOf(const itk::ImageIOBase& io, std::optional<std::size_t> volume) {
  const unsigned axes = io.GetNumberOfDimensions();
  const std::size_t volumes = VolumesIn(io);
  Require(volumes == 1 || volume, "it is {}D, with {} volumes; choose one, as with --volume 0",
          axes, volumes);
  Require(volume.value_or(0) < volumes, "it has no volume {}: the last is {}", volume.value_or(0),
          volumes - 1);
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
  const ImageFormat format{grid, TypeOf(io), io.GetNumberOfComponents()};
  format.Validate();
  return format;
}

void SelectWholeImage(itk::ImageIOBase& io) {
  itk::ImageIORegion region(io.GetNumberOfDimensions());
  for (unsigned axis = 0; axis < io.GetNumberOfDimensions(); ++axis) {
    region.SetSize(axis, io.GetDimensions(axis));
  }
  io.SetIORegion(region);
}

}  // namespace voxcl
