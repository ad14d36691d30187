#include <itkAffineTransform.h>
#include <itkBSplineInterpolateImageFunction.h>
#include <itkNearestNeighborInterpolateImageFunction.h>
#include <itkResampleImageFilter.h>
#include <itkWarpImageFilter.h>

#include "itk_images.h"
#include "itk_reference.h"

namespace voxcl::test {
namespace {

template <class ItkImage, class Filter>
void Choose(Interpolation interpolation, const Filter& filter) {
  if (interpolation == Interpolation::kNearest) {
    filter->SetInterpolator(itk::NearestNeighborInterpolateImageFunction<ItkImage>::New());
  } else if (interpolation == Interpolation::kCubic) {
    filter->SetInterpolator(itk::BSplineInterpolateImageFunction<ItkImage>::New());
  }
}

template <class ItkImage, unsigned kDimension>
std::vector<double> Resample(const ImageView& image,
                             const itk::AffineTransform<double, kDimension>& transform,
                             const Grid& grid, const ResampleOptions& options) {
  auto filter = itk::ResampleImageFilter<ItkImage, ItkImage>::New();
  filter->SetInput(ToItk<ItkImage>(image));
  filter->SetTransform(&transform);
  filter->SetOutputParametersFromImage(ToItk<ItkImage>(RandomImage({grid}, 0)));
  filter->SetDefaultPixelValue(options.fill);
  Choose<ItkImage>(options.interpolation, filter);
  return OutputOf(filter);
}

template <unsigned kDimension>
std::vector<double> Map(const ImageView& image, const Affine& affine, const Grid& grid,
                        const ResampleOptions& options) {
  itk::Matrix<double, kDimension, kDimension> matrix;
  for (unsigned row = 0; row < kDimension; ++row) {
    std::copy_n(&affine.matrix[std::size_t{3} * row], kDimension, matrix[row]);
  }
  auto transform = itk::AffineTransform<double, kDimension>::New();
  transform->SetMatrix(matrix);
  transform->SetOffset(itk::Vector<double, kDimension>(affine.offset.data()));
  return Resample<Scalars<kDimension, double>>(image, *transform, grid, options);
}

template <unsigned kDimension>
std::vector<double> Deform(const ImageView& image, const ImageView& field, double fill,
                           Interpolation interpolation) {
  using ItkImage = Scalars<kDimension>;
  const auto displacements = ToItk<Field<kDimension>>(field);
  auto filter = itk::WarpImageFilter<ItkImage, ItkImage, Field<kDimension>>::New();
  filter->SetInput(ToItk<ItkImage>(image));
  filter->SetDisplacementField(displacements);
  filter->SetOutputParametersFromImage(displacements);
  filter->SetEdgePaddingValue(static_cast<float>(fill));
  Choose<ItkImage>(interpolation, filter);
  return OutputOf(filter);
}

template <unsigned kDimension>
std::vector<double> Turn(const ImageView& image, const RotationOptions& options) {
  using ItkImage = Scalars<kDimension>;
  const auto input = ToItk<ItkImage>(image);
  itk::ContinuousIndex<double, kDimension> middle;
  for (unsigned axis = 0; axis < kDimension; ++axis) {
    middle[axis] = static_cast<double>(image.format.grid.size[axis] - 1) / 2;
  }
  typename ItkImage::PointType centre;
  input->TransformContinuousIndexToPhysicalPoint(middle, centre);

  // ITK wants the map from output to input: the turns undone, last one first. Its Rotate(a, b)
  // turns axis b towards axis a.
  auto transform = itk::AffineTransform<double, kDimension>::New();
  transform->SetCenter(centre);
  for (int axis = 2; axis >= (kDimension == 3 ? 0 : 2); --axis) {
    transform->Rotate((axis + 1) % 3, (axis + 2) % 3, options.degrees[axis] * itk::Math::pi / 180);
  }
  return Resample<Scalars<kDimension, double>>(image, *transform, image.format.grid,
                                               {options.interpolation, options.fill});
}

bool Is2D(const ImageView& image) { return image.format.grid.dimension == 2; }

}  // namespace

std::vector<double> ItkWarp(const ImageView& image, const ImageView& field, double fill,
                            Interpolation interpolation) {
  return (Is2D(image) ? Deform<2> : Deform<3>)(image, field, fill, interpolation);
}

std::vector<double> ItkResample(const ImageView& image, const Affine& transform, const Grid& grid,
                                const ResampleOptions& options) {
  return (Is2D(image) ? Map<2> : Map<3>)(image, transform, grid, options);
}

std::vector<double> ItkRotate(const ImageView& image, const RotationOptions& options) {
  return (Is2D(image) ? Turn<2> : Turn<3>)(image, options);
}

}  // namespace voxcl::test
