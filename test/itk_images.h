#pragma once

#include <itkImage.h>
#include <itkVector.h>

#include "support.h"

namespace voxcl::test {

template <unsigned kDimension, class Pixel = float>
using Scalars = itk::Image<Pixel, kDimension>;
template <unsigned kDimension, class Value = float>
using Field = itk::Image<itk::Vector<Value, kDimension>, kDimension>;

template <class ItkImage>
using ValueOf = itk::NumericTraits<typename ItkImage::PixelType>::ValueType;

template <class ItkImage>
ItkImage::Pointer ToItk(const ImageView& image) {
  const Grid& grid = image.format.grid;
  typename ItkImage::SizeType size;
  typename ItkImage::DirectionType direction;
  for (unsigned row = 0; row < ItkImage::ImageDimension; ++row) {
    size[row] = grid.size[row];
    std::copy_n(&grid.direction[std::size_t{3} * row], ItkImage::ImageDimension, direction[row]);
  }
  auto result = ItkImage::New();
  result->SetRegions(size);
  result->SetSpacing(grid.spacing.data());
  result->SetOrigin(grid.origin.data());
  result->SetDirection(direction);
  result->Allocate();
  const std::vector<double> values = Values(image);
  std::copy(values.begin(), values.end(),
            reinterpret_cast<ValueOf<ItkImage>*>(result->GetBufferPointer()));
  return result;
}

template <class ItkImage>
std::vector<double> ItkValues(const ItkImage* image) {
  const auto* pixels = image->GetBufferPointer();
  const auto* end = pixels + image->GetBufferedRegion().GetNumberOfPixels();
  return {reinterpret_cast<const ValueOf<ItkImage>*>(pixels),
          reinterpret_cast<const ValueOf<ItkImage>*>(end)};
}

template <class Filter>
std::vector<double> OutputOf(const Filter& filter) {
  filter->Update();
  return ItkValues(filter->GetOutput());
}

}  // namespace voxcl::test
