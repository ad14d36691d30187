#pragma once

#include <itkBSplineInterpolateImageFunction.h>
#include <itkDisplacementFieldTransform.h>
#include <itkNearestNeighborInterpolateImageFunction.h>
#include <itkResampleImageFilter.h>
#include <itkVectorLinearInterpolateImageFunction.h>
#include <voxcl/itk/conversions.h>
#include <voxcl/itk/device_filter.h>
#include <voxcl/resampler.h>

#include <cmath>
#include <optional>

namespace voxcl {

/// itk::ResampleImageFilter on the device. docs/itk.md lists what makes it run ITK's code instead.
template <class TInput, class TOutput, class TInterpolatorValue = double,
          class TTransformValue = TInterpolatorValue>
class ResampleImageFilter
    : public AcceleratedFilter<
          itk::ResampleImageFilter<TInput, TOutput, TInterpolatorValue, TTransformValue>> {
 public:
  using Self = ResampleImageFilter;
  using Superclass = itk::ResampleImageFilter<TInput, TOutput, TInterpolatorValue, TTransformValue>;
  using Pointer = itk::SmartPointer<Self>;
  using ConstPointer = itk::SmartPointer<const Self>;
  itkSimpleNewMacro(Self);
  itkCreateAnotherMacro(Self);

  static const char* GetOpenCLSource() { return Resampler::GetOpenCLSource(); }

 protected:
  ResampleImageFilter() = default;

  // ITK's version would make a B-spline interpolator compute its coefficients on the host.
  void GenerateInputRequestedRegion() override {
    if constexpr (kTypesFit) {
      if (FindInterpolation() == Interpolation::kCubic) {
        return const_cast<TInput*>(this->GetInput())->SetRequestedRegionToLargestPossibleRegion();
      }
    }
    Superclass::GenerateInputRequestedRegion();
  }

  void GenerateData() override {
    if constexpr (kTypesFit) {
      if (this->ChooseDevice(IsSupported())) return ResampleOnDevice();
    }
    Superclass::GenerateData();
  }

 private:
  static constexpr unsigned kDimension = TOutput::ImageDimension;
  static constexpr bool kTypesFit =
      kIsScalarImage<TInput> && kIsScalarImage<TOutput> && TInput::ImageDimension == kDimension;
  using FieldTransform = itk::DisplacementFieldTransform<TTransformValue, kDimension>;
  using Field = FieldTransform::DisplacementFieldType;

  template <class Coefficient>
  [[nodiscard]] bool IsCubic() const {
    using Spline = itk::BSplineInterpolateImageFunction<TInput, TInterpolatorValue, Coefficient>;
    return this->template IsExactly<Spline>(this->GetInterpolator()) &&
           static_cast<const Spline*>(this->GetInterpolator())->GetSplineOrder() == 3;
  }

  [[nodiscard]] std::optional<Interpolation> FindInterpolation() const {
    using Linear = Superclass::LinearInterpolatorType;
    using Nearest = itk::NearestNeighborInterpolateImageFunction<TInput, TInterpolatorValue>;
    if (this->template IsExactly<Linear>(this->GetInterpolator())) return Interpolation::kLinear;
    if (this->template IsExactly<Nearest>(this->GetInterpolator())) return Interpolation::kNearest;
    if (IsCubic<double>() || IsCubic<float>()) return Interpolation::kCubic;
    return std::nullopt;
  }

  [[nodiscard]] bool IsLinear() const {
    using Category = Superclass::TransformType::TransformCategoryEnum;
    return this->GetTransform()->GetTransformCategory() == Category::Linear;
  }

  /// The transform's field, if it has one with a vector for each output voxel.
  [[nodiscard]] const Field* FindField() const {
    if (!this->template IsExactly<FieldTransform>(this->GetTransform())) return nullptr;
    const auto& transform = static_cast<const FieldTransform&>(*this->GetTransform());
    const Field* field = transform.GetDisplacementField();
    using Linear = itk::VectorLinearInterpolateImageFunction<Field, TTransformValue>;
    const TOutput& output = *this->GetOutput();
    const bool usable =
        field != nullptr && this->template IsExactly<Linear>(transform.GetInterpolator()) &&
        ViewOf(*field).format.grid.Matches(GridOf(output, output.GetRequestedRegion()));
    return usable ? field : nullptr;
  }

  [[nodiscard]] bool IsSupported() const {
    // A larger integer could change on its way through a double.
    constexpr double kLargestFill = 0x1p53;
    const bool fill_is_exact =
        std::is_floating_point_v<typename TOutput::PixelType> ||
        std::abs(static_cast<double>(this->GetDefaultPixelValue())) < kLargestFill;
    return this->template IsExactly<Self>(this) && FindInterpolation() &&
           this->GetExtrapolator() == nullptr && fill_is_exact &&
           this->GetInput()->GetBufferedRegion().GetNumberOfPixels() > 0 &&
           this->GetOutput()->GetRequestedRegion().GetNumberOfPixels() > 0 &&
           (IsLinear() || FindField() != nullptr);
  }

  void ResampleOnDevice() {
    this->AllocateOutputs();
    this->ReportProgress(0);
    this->WithItkExceptions([this] {
      const auto fill = static_cast<double>(this->GetDefaultPixelValue());
      const Resampler resampler(this->GetDevice(),
                                {*FindInterpolation(), fill, Rounding::kTowardZero});
      const ImageView input = ViewOf(*this->GetInput());
      const MutableImageView output = MutableViewOf(*this->GetOutput());
      if (IsLinear()) return resampler.Run(input, AffineOf(*this->GetTransform()), output);
      resampler.Warp(input, ViewOf(*FindField()), output);
    });
    // Makes the interpolator let go of the input.
    this->AfterThreadedGenerateData();
    this->ReportProgress(1);
  }
};

}  // namespace voxcl
