#pragma once

#include <itkImage.h>
#include <itkTransform.h>
#include <itkVector.h>
#include <voxcl/image.h>
#include <voxcl/resampler.h>

#include <type_traits>

namespace voxcl {

// ITK's images and transforms as voxcl sees them. No pixel is copied.

template <class Pixel>
inline constexpr bool kIsNumber =
    std::is_arithmetic_v<Pixel> && !std::is_same_v<Pixel, bool> && sizeof(Pixel) <= sizeof(double);

/// Whether this is a plain 2D or 3D itk::Image of numbers.
template <class TImage>
inline constexpr bool kIsScalarImage = false;
template <class Pixel, unsigned kDimension>
inline constexpr bool kIsScalarImage<itk::Image<Pixel, kDimension>> =
    kIsNumber<Pixel> && (kDimension == 2 || kDimension == 3);

/// Whether this is a plain 2D or 3D itk::Image of displacement vectors.
template <class TImage>
inline constexpr bool kIsFieldImage = false;
template <class Value, unsigned kDimension>
inline constexpr bool kIsFieldImage<itk::Image<itk::Vector<Value, kDimension>, kDimension>> =
    std::is_floating_point_v<Value> && kIsScalarImage<itk::Image<Value, kDimension>>;

/// A grid has no start index, so its origin is the region's first voxel.
template <unsigned kDimension>
Grid GridOf(const itk::ImageBase<kDimension>& image, const itk::ImageRegion<kDimension>& region) {
  static_assert(kDimension == 2 || kDimension == 3);
  itk::Point<double, kDimension> origin;
  image.TransformIndexToPhysicalPoint(region.GetIndex(), origin);
  Grid grid;
  grid.dimension = kDimension;
  for (unsigned row = 0; row < kDimension; ++row) {
    grid.size[row] = region.GetSize(row);
    grid.spacing[row] = image.GetSpacing()[row];
    grid.origin[row] = origin[row];
    for (unsigned column = 0; column < kDimension; ++column) {
      grid.direction[3 * row + column] = image.GetDirection()(row, column);
    }
  }
  return grid;
}

/// The image's buffered region.
template <class Pixel, unsigned kDimension>
ImageView ViewOf(const itk::Image<Pixel, kDimension>& image) {
  using Value = itk::NumericTraits<Pixel>::ValueType;
  return {{GridOf(image, image.GetBufferedRegion()), PixelTypeOf<Value>(),
           image.GetNumberOfComponentsPerPixel()},
          image.GetBufferPointer()};
}

template <class Pixel, unsigned kDimension>
MutableImageView MutableViewOf(itk::Image<Pixel, kDimension>& image) {
  return {ViewOf(image).format, image.GetBufferPointer()};
}

/// The matrix and offset of a linear transform, whatever its class.
template <class Value, unsigned kDimension>
Affine AffineOf(const itk::Transform<Value, kDimension, kDimension>& transform) {
  // Far enough that the offset's rounding does not show in the matrix.
  constexpr Value kReach = 1 << 16;
  itk::Point<Value, kDimension> point;
  point.Fill(0);
  const auto offset = transform.TransformPoint(point);
  Affine affine;
  for (unsigned column = 0; column < kDimension; ++column) {
    point.Fill(0);
    point[column] = kReach;
    const auto moved = transform.TransformPoint(point);
    for (unsigned row = 0; row < kDimension; ++row) {
      affine.matrix[3 * row + column] = (static_cast<double>(moved[row]) - offset[row]) / kReach;
    }
    affine.offset[column] = offset[column];
  }
  return affine;
}

}  // namespace voxcl
