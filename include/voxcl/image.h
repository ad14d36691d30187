#pragma once

#include <voxcl/export.h>

#include <array>
#include <cstddef>
#include <memory>
#include <type_traits>

namespace voxcl {

using Size3 = std::array<std::size_t, 3>;
using Vector3 = std::array<double, 3>;

enum class PixelType {
  kUInt8,
  kInt16,
  kUInt16,
  kFloat32,
  kInt8,
  kInt32,
  kUInt32,
  kInt64,
  kUInt64,
  kFloat64
};

VOXCL_EXPORT std::size_t SizeOf(PixelType type);

/// The pixel type of a C++ number type.
template <class Number>
constexpr PixelType PixelTypeOf() {
  constexpr bool kSigned = std::is_signed_v<Number>;
  static_assert(std::is_arithmetic_v<Number> && sizeof(Number) <= 8);
  if (std::is_floating_point_v<Number>) {
    return sizeof(Number) == 4 ? PixelType::kFloat32 : PixelType::kFloat64;
  }
  switch (sizeof(Number)) {
    case 1:
      return kSigned ? PixelType::kInt8 : PixelType::kUInt8;
    case 2:
      return kSigned ? PixelType::kInt16 : PixelType::kUInt16;
    case 4:
      return kSigned ? PixelType::kInt32 : PixelType::kUInt32;
    default:
      return kSigned ? PixelType::kInt64 : PixelType::kUInt64;
  }
}

/// Such as "uint8" or "float32".
VOXCL_EXPORT const char* Name(PixelType type);

/// A box of voxels.
struct Region {
  Size3 first{0, 0, 0};
  Size3 size{1, 1, 1};

  [[nodiscard]] std::size_t VoxelCount() const { return size[0] * size[1] * size[2]; }
  bool operator==(const Region& other) const = default;
};

/// Where an image's voxels are, with ITK's meaning: voxel i lies at
/// origin + direction * (spacing * i). A 2D grid has size[2] == 1.
struct VOXCL_EXPORT Grid {
  Size3 size{1, 1, 1};
  Vector3 spacing{1, 1, 1};
  Vector3 origin{0, 0, 0};
  std::array<double, 9> direction{1, 0, 0, 0, 1, 0, 0, 0, 1};  ///< Row by row.
  std::size_t dimension = 3;

  /// An axis-aligned 3D grid whose centre is at (0, 0, 0).
  static Grid Centred(const Size3& size, const Vector3& spacing);

  [[nodiscard]] std::size_t VoxelCount() const { return size[0] * size[1] * size[2]; }
  [[nodiscard]] double SmallestSpacing() const;
  [[nodiscard]] Vector3 PointAt(const Vector3& index) const;
  /// The continuous index of a point.
  [[nodiscard]] Vector3 IndexAt(const Vector3& point) const;

  [[nodiscard]] Region Whole() const { return {{0, 0, 0}, size}; }
  /// The voxels of `region`, where they lie. Throws InvalidArgument unless all are in this grid.
  [[nodiscard]] Grid Part(const Region& region) const;

  /// The same stretch of space, to the nearest voxel, around the same centre.
  [[nodiscard]] Grid WithSpacing(const Vector3& new_spacing) const;

  /// Whether both have the same voxels, to within a thousandth of a voxel.
  [[nodiscard]] bool Matches(const Grid& other) const;
};

/// A grid, and how its pixels lie in memory: components first, then x, y and z.
struct VOXCL_EXPORT ImageFormat {
  Grid grid;
  PixelType type = PixelType::kFloat32;
  std::size_t components = 1;
  std::size_t row_pitch = 0;    ///< Bytes from one row to the next; 0 for no padding.
  std::size_t slice_pitch = 0;  ///< Bytes from one slice to the next; 0 for no padding.

  [[nodiscard]] std::size_t RowBytes() const { return grid.size[0] * components * SizeOf(type); }
  [[nodiscard]] std::size_t RowPitch() const { return row_pitch != 0 ? row_pitch : RowBytes(); }
  [[nodiscard]] std::size_t SlicePitch() const {
    return slice_pitch != 0 ? slice_pitch : RowPitch() * grid.size[1];
  }
  /// Bytes from the start of the first pixel to the end of the last.
  [[nodiscard]] std::size_t Bytes() const;
  [[nodiscard]] bool IsPacked() const;
  [[nodiscard]] ImageFormat Packed() const { return {grid, type, components}; }

  /// The voxels of `region`, with this image's pitches. They start at Offset(region.first).
  [[nodiscard]] ImageFormat Part(const Region& region) const {
    return {grid.Part(region), type, components, RowPitch(), SlicePitch()};
  }
  /// Bytes from the first voxel to this one.
  [[nodiscard]] std::size_t Offset(const Size3& voxel) const {
    return voxel[2] * SlicePitch() + voxel[1] * RowPitch() + voxel[0] * components * SizeOf(type);
  }

  /// Throws InvalidArgument unless sizes, pitches and geometry are usable.
  void Validate() const;
};

/// The caller's pixels in host memory, to be read.
struct ImageView {
  ImageFormat format;
  const void* data = nullptr;

  /// Some of the slices. The origin is left as it is.
  [[nodiscard]] ImageView Slices(std::size_t first, std::size_t count) const {
    ImageView part{format, static_cast<const std::byte*>(data) + first * format.SlicePitch()};
    part.format.grid.size[2] = count;
    return part;
  }

  [[nodiscard]] ImageView Part(const Region& region) const {
    return {format.Part(region), static_cast<const std::byte*>(data) + format.Offset(region.first)};
  }
};

/// The caller's pixels in host memory, to be written.
struct MutableImageView {
  ImageFormat format;
  void* data = nullptr;

  [[nodiscard]] MutableImageView Part(const Region& region) const {
    return {format.Part(region), static_cast<std::byte*>(data) + format.Offset(region.first)};
  }
};

/// An image that owns its host memory. The pixels start uninitialised.
class VOXCL_EXPORT Image {
 public:
  explicit Image(const ImageFormat& format);

  [[nodiscard]] const ImageFormat& Format() const { return format_; }
  [[nodiscard]] const Grid& GetGrid() const { return format_.grid; }

  template <class Pixel = void>
  [[nodiscard]] Pixel* Data() {
    return static_cast<Pixel*>(data_.get());
  }
  template <class Pixel = void>
  [[nodiscard]] const Pixel* Data() const {
    return static_cast<const Pixel*>(data_.get());
  }

  // NOLINTNEXTLINE(google-explicit-constructor): an image is usable wherever a view is.
  operator ImageView() const { return {format_, data_.get()}; }
  [[nodiscard]] MutableImageView MutableView() { return {format_, data_.get()}; }

 private:
  ImageFormat format_;
  std::unique_ptr<void, void (*)(void*)> data_;
};

/// Copies between images of one size and pixel type, with any pitches.
VOXCL_EXPORT void CopyPixels(const ImageView& source, const MutableImageView& target);

/// A packed float32 copy.
VOXCL_EXPORT Image ToFloat(const ImageView& image);

}  // namespace voxcl
