#include <itkDemonsRegistrationFilter.h>
#include <itkDiffeomorphicDemonsRegistrationFilter.h>
#include <itkFastSymmetricForcesDemonsRegistrationFilter.h>
#include <itkHistogramMatchingImageFilter.h>
#include <itkMultiResolutionPDEDeformableRegistration.h>

#include "itk_images.h"
#include "itk_reference.h"

namespace voxcl::test {
namespace {

template <unsigned kDimension>
class Reference {
 public:
  Reference(const ImageView& fixed, const ImageView& moving, const DemonsOptions& options,
            const std::optional<ImageView>& initial_field)
      : options_(options), fixed_(ToItk<Images>(fixed)), moving_(ToItk<Images>(moving)) {
    if (initial_field) initial_field_ = ToItk<Fields>(*initial_field);
  }

  ItkRegistration Run() {
    const DemonsSettings& settings = options_.settings;
    if (settings.variant == DemonsVariant::kClassic) {
      auto filter = itk::DemonsRegistrationFilter<Images, Images, Fields>::New();
      filter->SetUseMovingImageGradient(settings.gradient == DemonsGradient::kMappedMoving);
      return RunWith(filter);
    }
    if (settings.variant == DemonsVariant::kSymmetric) {
      return RunWithStep(
          itk::FastSymmetricForcesDemonsRegistrationFilter<Images, Images, Fields>::New());
    }
    auto filter = itk::DiffeomorphicDemonsRegistrationFilter<Images, Images, Fields>::New();
    filter->SetUseFirstOrderExp(settings.first_order);
    return RunWithStep(filter);
  }

 private:
  using Images = Scalars<kDimension>;
  using Fields = Field<kDimension>;

  template <class Filter>
  ItkRegistration RunWithStep(const Filter& filter) {
    filter->SetUseGradientType(static_cast<itk::ESMDemonsRegistrationFunctionEnums::Gradient>(
        options_.settings.gradient.value_or(DemonsGradient::kSymmetric)));
    filter->SetMaximumUpdateStepLength(options_.settings.max_step);
    return RunWith(filter);
  }

  template <class Filter>
  ItkRegistration RunWith(const Filter& filter) {
    const DemonsSettings& settings = options_.settings;
    using Sigma = itk::FixedArray<double, kDimension>;
    filter->SetSmoothDisplacementField(settings.field_sigma != Vector3{});
    filter->SetStandardDeviations(Sigma(settings.field_sigma.data()));
    filter->SetSmoothUpdateField(settings.update_sigma != Vector3{});
    filter->SetUpdateFieldStandardDeviations(Sigma(settings.update_sigma.data()));
    filter->SetMaximumError(settings.kernel_error);
    filter->SetMaximumKernelWidth(settings.kernel_radius);
    filter->SetIntensityDifferenceThreshold(settings.intensity_threshold);
    filter->SetMaximumRMSError(options_.rms_stop);
    ItkRegistration result;
    filter->AddObserver(itk::IterationEvent(), [&](const itk::EventObject& /*event*/) {
      result.iterations.push_back({filter->GetMetric(), filter->GetRMSChange()});
    });
    result.field = options_.pyramid.empty() ? OnOneLevel(filter) : OnLevels(filter);
    return result;
  }

  std::vector<double> OnOneLevel(
      itk::PDEDeformableRegistrationFilter<Images, Images, Fields>* filter) {
    filter->SetFixedImage(fixed_);
    filter->SetMovingImage(moving_);
    filter->SetInitialDisplacementField(initial_field_);
    filter->SetNumberOfIterations(options_.iterations);
    return OutputOf(filter);
  }

  std::vector<double> OnLevels(
      itk::PDEDeformableRegistrationFilter<Images, Images, Fields>* filter) {
    std::vector<unsigned> iterations;
    iterations.reserve(options_.pyramid.size());
    for (const PyramidLevel& level : options_.pyramid) iterations.push_back(level.iterations);
    auto levels = itk::MultiResolutionPDEDeformableRegistration<Images, Images, Fields>::New();
    levels->SetRegistrationFilter(filter);
    levels->SetFixedImage(fixed_);
    levels->SetMovingImage(moving_);
    levels->SetInitialDisplacementField(initial_field_);
    levels->SetNumberOfLevels(iterations.size());
    levels->SetNumberOfIterations(iterations.data());
    return OutputOf(levels);
  }

  const DemonsOptions& options_;
  Images::Pointer fixed_;
  Images::Pointer moving_;
  Fields::Pointer initial_field_;
};

}  // namespace

ItkRegistration ItkRegister(const ImageView& fixed, const ImageView& moving,
                            const DemonsOptions& options,
                            const std::optional<ImageView>& initial_field) {
  // ITK 5.2 warns of each Gaussian that it cuts short.
  itk::Object::GlobalWarningDisplayOff();
  return fixed.format.grid.dimension == 2
             ? Reference<2>(fixed, moving, options, initial_field).Run()
             : Reference<3>(fixed, moving, options, initial_field).Run();
}

std::vector<double> ItkMatchHistogram(const ImageView& source, const ImageView& reference,
                                      const HistogramMatching& options) {
  auto filter = itk::HistogramMatchingImageFilter<Scalars<3>, Scalars<3>>::New();
  filter->SetSourceImage(ToItk<Scalars<3>>(source));
  filter->SetReferenceImage(ToItk<Scalars<3>>(reference));
  filter->SetNumberOfHistogramLevels(options.bins);
  filter->SetNumberOfMatchPoints(options.points);
  filter->SetThresholdAtMeanIntensity(options.threshold_at_mean);
  return OutputOf(filter);
}

}  // namespace voxcl::test
