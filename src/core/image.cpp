#include <voxcl/image.h>

#include <cstring>
#include <limits>
#include <new>

#include "core/affine.h"
#include "core/arithmetic.h"
#include "core/host_pages.h"
#include "core/operands.h"
#include "core/pixel_traits.h"
#include "core/regions.h"
#include "core/require.h"

namespace voxcl {
namespace {

// Kernels hold a coordinate in an int, with room for a tile beyond the edge.
constexpr std::size_t kMaxAxisLength = std::size_t{1} << 30U;
constexpr double kMaxBytes = 0x1p60;
constexpr double kMinDirectionDeterminant = 1e-6;

// Page alignment lets drivers use the memory in place.
constexpr std::align_val_t kPageAlignment{4096};

template <class Pixel>
constexpr PixelTraits Describe(const char* name, const char* kernel_name) {
  using Limits = std::numeric_limits<Pixel>;
  return {name,
          kernel_name,
          sizeof(Pixel),
          Limits::is_integer,
          static_cast<double>(Limits::lowest()),
          static_cast<double>(Limits::max())};
}

void ValidateGrid(const Grid& grid) {
  Require(grid.dimension == 3 || (grid.dimension == 2 && grid.size[2] == 1),
          "an image is 3D, or 2D with one slice; this one is {}D with size {}", grid.dimension,
          grid.size);
  for (std::size_t axis = 0; axis < grid.dimension; ++axis) {
    Require(grid.size[axis] >= 1 && grid.size[axis] <= kMaxAxisLength,
            "image size {} must be from 1 to {} on each axis", grid.size, kMaxAxisLength);
    Require(std::isfinite(grid.spacing[axis]) && grid.spacing[axis] > 0,
            "image spacing {} must be positive and finite", grid.spacing);
  }
  Require(AllFinite(grid.origin), "image origin {} must be finite", grid.origin);
  const double determinant = IndexToPoint(grid).linear().colwise().normalized().determinant();
  Require(std::abs(determinant) > kMinDirectionDeterminant,
          "image direction {} must be finite and invertible", grid.direction);
}

void ValidatePitch(const char* name, std::size_t pitch, std::size_t least, PixelType type) {
  Require(pitch >= least, "the {} pitch of {} bytes is less than the {} bytes in a {}", name, pitch,
          least, name);
  Require(pitch % SizeOf(type) == 0, "the {} pitch of {} bytes is no whole number of {} values",
          name, pitch, Name(type));
}

void* AllocatePixels(const ImageFormat& format) {
  format.Validate();
  void* pixels = ::operator new(format.Bytes(), kPageAlignment);
  PreferLargePages(pixels, format.Bytes());
  return pixels;
}

void FreePixels(void* pixels) { ::operator delete(pixels, kPageAlignment); }

}  // namespace

const PixelTraits& TraitsOf(PixelType type) {
  static constexpr std::array kTraits{
      Describe<std::uint8_t>("uint8", "uchar"),    Describe<std::int16_t>("int16", "short"),
      Describe<std::uint16_t>("uint16", "ushort"), Describe<float>("float32", "float"),
      Describe<std::int8_t>("int8", "char"),       Describe<std::int32_t>("int32", "int"),
      Describe<std::uint32_t>("uint32", "uint"),   Describe<std::int64_t>("int64", "long"),
      Describe<std::uint64_t>("uint64", "ulong"),  Describe<double>("float64", "double")};
  return kTraits.at(static_cast<std::size_t>(type));
}

std::size_t SizeOf(PixelType type) { return TraitsOf(type).bytes; }

const char* Name(PixelType type) { return TraitsOf(type).name; }

Grid Grid::Centred(const Size3& size, const Vector3& spacing) {
  Grid grid{size, spacing};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    grid.origin[axis] = spacing[axis] * (1 - static_cast<double>(size[axis])) / 2;
  }
  return grid;
}

double Grid::SmallestSpacing() const {
  return *std::min_element(spacing.begin(), spacing.begin() + dimension);
}

Vector3 Grid::PointAt(const Vector3& index) const {
  return FromEigen(IndexToPoint(*this) * ToEigen(index));
}

Vector3 Grid::IndexAt(const Vector3& point) const {
  return FromEigen(IndexToPoint(*this).inverse() * ToEigen(point));
}

Grid Grid::Part(const Region& region) const {
  RequireWithin(region, size);
  Grid part = *this;
  part.size = region.size;
  const Vector3 corner = PointAt(FromEigen(ToEigen(region.first)));
  std::copy_n(corner.begin(), dimension, part.origin.begin());
  return part;
}

Grid Grid::WithSpacing(const Vector3& new_spacing) const {
  Grid respaced = *this;
  std::copy_n(new_spacing.begin(), dimension, respaced.spacing.begin());
  ValidateGrid(respaced);
  Vector3 first_voxel{};
  for (std::size_t axis = 0; axis < dimension; ++axis) {
    const auto length = static_cast<double>(size[axis]);
    const double step = new_spacing[axis] / spacing[axis];
    const double count = std::clamp(std::round(length / step), 1.0, 0x1p62);
    respaced.size[axis] = static_cast<std::size_t>(count);
    first_voxel[axis] = (length - 1 - (count - 1) * step) / 2;
  }
  respaced.origin = PointAt(first_voxel);
  return respaced;
}

bool Grid::Matches(const Grid& other) const {
  constexpr double kVoxels = 1e-3;
  const Eigen::Affine3d to_other = IndexToPoint(other).inverse() * IndexToPoint(*this);
  const Matrix34 drift = to_other.affine() - Matrix34::Identity();
  const Eigen::Vector4d far_corner = (2 * CentreIndex(*this)).cwiseMax(1).homogeneous();
  return size == other.size && dimension == other.dimension &&
         (drift.cwiseAbs() * far_corner).maxCoeff() < kVoxels;
}

std::size_t ImageFormat::Bytes() const {
  return (grid.size[2] - 1) * SlicePitch() + (grid.size[1] - 1) * RowPitch() + RowBytes();
}

bool ImageFormat::IsPacked() const {
  return RowPitch() == RowBytes() && SlicePitch() == RowBytes() * grid.size[1];
}

void ImageFormat::Validate() const {
  ValidateGrid(grid);
  Require(components >= 1, "a pixel needs at least one component");
  // In floating point, because the exact products could wrap around.
  const auto real = [](std::size_t count) { return static_cast<double>(count); };
  const double row =
      std::max(real(row_pitch), real(grid.size[0] * SizeOf(type)) * real(components));
  const double slice = std::max(real(slice_pitch), row * real(grid.size[1]));
  Require(slice * real(grid.size[2]) < kMaxBytes, "an image of size {} is too large to address",
          grid.size);
  ValidatePitch("row", RowPitch(), RowBytes(), type);
  ValidatePitch("slice", SlicePitch(), RowPitch() * grid.size[1], type);
}

Image::Image(const ImageFormat& format)
    : format_(format), data_(AllocatePixels(format), FreePixels) {}

void CopyPixels(const ImageView& source, const MutableImageView& target) {
  RequireShape(target.format, source.format, "the target of the copy");
  const Size3& size = source.format.grid.size;
#pragma omp parallel for if (source.format.Packed().Bytes() > 32 * kMebibyte)
  for (std::size_t row = 0; row < size[1] * size[2]; ++row) {
    const Size3 start{0, row % size[1], row / size[1]};
    std::memcpy(static_cast<std::byte*>(target.data) + target.format.Offset(start),
                static_cast<const std::byte*>(source.data) + source.format.Offset(start),
                source.format.RowBytes());
  }
}

Image ToFloat(const ImageView& image) {
  const ImageFormat& format = image.format;
  RequireHostImage(format, image.data, "the image to convert");
  Image result({format.grid, PixelType::kFloat32, format.components});
  WithPixel(format.type, [&](auto pixel) {
    auto* target = result.Data<float>();
    for (std::size_t z = 0; z < format.grid.size[2]; ++z) {
      for (std::size_t y = 0; y < format.grid.size[1]; ++y) {
        const std::size_t start = (z * format.SlicePitch() + y * format.RowPitch()) / sizeof pixel;
        target = std::copy_n(static_cast<const decltype(pixel)*>(image.data) + start,
                             format.grid.size[0] * format.components, target);
      }
    }
  });
  return result;
}

}  // namespace voxcl
