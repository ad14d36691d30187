#include "itk_reference.h"

#include <itkAffineTransform.h>
#include <itkDemonsRegistrationFilter.h>
#include <itkNearestNeighborInterpolateImageFunction.h>
#include <itkResampleImageFilter.h>
#include <itkWarpImageFilter.h>

#include "support.h"

namespace voxcl::test {
namespace {

template <unsigned kDimension>
using Scalars = ::itk::Image<float, kDimension>;
template <unsigned kDimension>
using Field = ::itk::Image<::itk::Vector<float, kDimension>, kDimension>;

template <class ItkImage>
typename ItkImage::Pointer ToItk(const ImageView& image) {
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
  std::copy(values.begin(), values.end(), reinterpret_cast<float*>(result->GetBufferPointer()));
  return result;
}

template <class Filter>
std::vector<double> OutputOf(Filter& filter) {
  filter->Update();
  const auto* pixels = filter->GetOutput()->GetBufferPointer();
  const auto* end = pixels + filter->GetOutput()->GetBufferedRegion().GetNumberOfPixels();
  return {reinterpret_cast<const float*>(pixels), reinterpret_cast<const float*>(end)};
}

template <unsigned kDimension>
std::vector<double> Register(const ImageView& fixed, const ImageView& moving, unsigned iterations) {
  using ItkImage = Scalars<kDimension>;
  auto filter = ::itk::DemonsRegistrationFilter<ItkImage, ItkImage, Field<kDimension>>::New();
  filter->SetFixedImage(ToItk<ItkImage>(fixed));
  filter->SetMovingImage(ToItk<ItkImage>(moving));
  filter->SetNumberOfIterations(iterations);
  return OutputOf(filter);
}

template <unsigned kDimension>
std::vector<double> Deform(const ImageView& image, const ImageView& field, double fill) {
  using ItkImage = Scalars<kDimension>;
  const auto displacements = ToItk<Field<kDimension>>(field);
  auto filter = ::itk::WarpImageFilter<ItkImage, ItkImage, Field<kDimension>>::New();
  filter->SetInput(ToItk<ItkImage>(image));
  filter->SetDisplacementField(displacements);
  filter->SetOutputParametersFromImage(displacements);
  filter->SetEdgePaddingValue(static_cast<float>(fill));
  return OutputOf(filter);
}

template <unsigned kDimension>
std::vector<double> Turn(const ImageView& image, const RotationOptions& options) {
  using ItkImage = Scalars<kDimension>;
  const auto input = ToItk<ItkImage>(image);
  ::itk::ContinuousIndex<double, kDimension> middle;
  for (unsigned axis = 0; axis < kDimension; ++axis) {
    middle[axis] = static_cast<double>(image.format.grid.size[axis] - 1) / 2;
  }
  typename ItkImage::PointType centre;
  input->TransformContinuousIndexToPhysicalPoint(middle, centre);

  // ITK wants the map from output to input: the turns undone, last one first. Its Rotate(a, b)
  // turns axis b towards axis a.
  auto transform = ::itk::AffineTransform<double, kDimension>::New();
  transform->SetCenter(centre);
  for (int axis = 2; axis >= (kDimension == 3 ? 0 : 2); --axis) {
    transform->Rotate((axis + 1) % 3, (axis + 2) % 3,
                      options.degrees[axis] * ::itk::Math::pi / 180);
  }
  auto filter = ::itk::ResampleImageFilter<ItkImage, ItkImage>::New();
  filter->SetInput(input);
  filter->SetTransform(transform);
  filter->SetOutputParametersFromImage(input);
  filter->SetDefaultPixelValue(static_cast<float>(options.fill));
  if (options.interpolation == Interpolation::kNearest) {
    filter->SetInterpolator(::itk::NearestNeighborInterpolateImageFunction<ItkImage>::New());
  }
  return OutputOf(filter);
}

bool Is2D(const ImageView& image) { return image.format.grid.dimension == 2; }

}  // namespace

std::vector<double> ItkDemons(const ImageView& fixed, const ImageView& moving,
                              unsigned iterations) {
  return (Is2D(fixed) ? Register<2> : Register<3>)(fixed, moving, iterations);
}

std::vector<double> ItkWarp(const ImageView& image, const ImageView& field, double fill) {
  return (Is2D(image) ? Deform<2> : Deform<3>)(image, field, fill);
}

std::vector<double> ItkRotate(const ImageView& image, const RotationOptions& options) {
  return (Is2D(image) ? Turn<2> : Turn<3>)(image, options);
}

}  // namespace voxcl::test
