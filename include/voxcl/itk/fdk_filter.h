#pragma once

#include <itkInPlaceImageFilter.h>
#include <voxcl/fdk.h>
#include <voxcl/itk/conversions.h>
#include <voxcl/itk/device_filter.h>
#include <voxcl/itk/rtk_settings.h>

#include <algorithm>
#include <functional>
#include <optional>
#include <utility>

namespace voxcl {

/// FDK with the inputs and setters of rtk::FDKConeBeamReconstructionFilter. Input 0 is a volume,
/// which gives the grid and to which the reconstruction is added. Input 1 is the stack of line
/// integrals. The third parameter is RTK's FFT precision; voxcl's is always float.
template <class TInput, class TOutput = TInput, class TFftPrecision = double>
class FDKConeBeamReconstructionFilter
    : public DeviceFilter<itk::InPlaceImageFilter<TInput, TOutput>> {
 public:
  static_assert(kIsScalarImage<TInput> && kIsScalarImage<TOutput> && TOutput::ImageDimension == 3 &&
                    std::is_floating_point_v<typename TOutput::PixelType>,
                "FDK takes 3D itk::Image types, and gives float or double");
  using Self = FDKConeBeamReconstructionFilter;
  using Superclass = itk::InPlaceImageFilter<TInput, TOutput>;
  using Pointer = itk::SmartPointer<Self>;
  using ConstPointer = itk::SmartPointer<const Self>;
  itkSimpleNewMacro(Self);
  itkCreateAnotherMacro(Self);
  [[nodiscard]] const char* GetNameOfClass() const override {
    return "FDKConeBeamReconstructionFilter";
  }

  void SetGeometry(const ScanGeometry& geometry) {
    FollowGeometry(nullptr, [geometry] { return geometry; });
  }

  /// Takes an rtk::ThreeDCircularProjectionGeometry, and follows later changes to it.
  template <class TGeometry>
  void SetGeometry(const TGeometry* geometry) {
    FollowGeometry(geometry, [geometry] { return geometry ? FromRtk(*geometry) : ScanGeometry(); });
  }
  template <class TGeometry>
  void SetGeometry(const itk::SmartPointer<TGeometry>& geometry) {
    SetGeometry(geometry.GetPointer());
  }
  [[nodiscard]] ScanGeometry GetGeometry() const { return geometry_(); }

  RampFilterSettings::Pointer GetRampFilter() { return ramp_; }

  /// How many views lie between two progress events.
  itkSetMacro(ProjectionSubsetSize, unsigned);
  itkGetConstMacro(ProjectionSubsetSize, unsigned);

  /// Who weights a short scan or a half fan: on for voxcl, off if the projections already are.
  /// Unset, it is off if RTK's filters for that are upstream. If they are not, such a scan throws.
  void SetRedundancyWeighting(bool weighs) {
    weighs_ = weighs;
    this->Modified();
  }

  [[nodiscard]] itk::ModifiedTimeType GetMTime() const override {
    return std::max({Superclass::GetMTime(), ramp_->GetMTime(),
                     geometry_object_ ? geometry_object_->GetMTime() : 0});
  }

  static const char* GetOpenCLSource() { return Fdk::GetOpenCLSource(); }

 protected:
  FDKConeBeamReconstructionFilter() { this->SetNumberOfRequiredInputs(2); }

  // The volume and the projections do not share a space.
  void VerifyInputInformation() const override {}

  void GenerateInputRequestedRegion() override {
    const_cast<TInput*>(this->GetInput(0))
        ->SetRequestedRegion(this->GetOutput()->GetRequestedRegion());
    const_cast<TInput*>(this->GetInput(1))->SetRequestedRegionToLargestPossibleRegion();
  }

  void GenerateData() override {
    this->WithItkExceptions([this] {
      const TOutput& output = *this->GetOutput();
      const Image volume = Reconstruct(GridOf(output, output.GetRequestedRegion()));
      this->AllocateOutputs();
      AddToInput(volume.Data<float>());
    });
  }

 private:
  void FollowGeometry(const itk::Object* object, std::function<ScanGeometry()> geometry) {
    geometry_object_ = object;
    geometry_ = std::move(geometry);
    this->Modified();
  }

  Image Reconstruct(const Grid& grid) {
    const bool weighted = weighs_ ? !*weighs_ : HasRedundancyWeights(*this->GetInput(1));
    ImageView views = ViewOf(*this->GetInput(1));
    std::optional<Image> narrowed;
    if (SizeOf(views.format.type) > 2 && views.format.type != PixelType::kFloat32) {
      views = narrowed.emplace(ToFloat(views));
    }
    FdkOptions options = ramp_->Options(weighted);
    options.progress = [this, reported = std::size_t{0}](std::size_t done,
                                                         std::size_t total) mutable {
      while (reported < done) {
        reported = std::min<std::size_t>(reported + std::max(m_ProjectionSubsetSize, 1U), total);
        this->ReportProgress(static_cast<float>(reported) / static_cast<float>(total));
      }
    };
    const Fdk fdk(this->GetDevice(), geometry_(), options);
    const ScanKind kind = fdk.Classify(views.format.grid);
    if (!weighs_ && (kind.short_scan || kind.half_fan)) {
      throw InvalidArgument(
          "this is a short scan or a half fan. Call SetRedundancyWeighting(true) to have voxcl "
          "weight it, or (false) if the projections are weighted already");
    }
    return fdk.Run(views, grid);
  }

  void AddToInput(const float* volume) {
    TOutput& output = *this->GetOutput();
    const TInput& input = *this->GetInput(0);
    this->GetMultiThreader()->template ParallelizeImageRegion<3>(
        output.GetBufferedRegion(),
        [&](const itk::ImageRegion<3>& part) {
          const std::size_t width = part.GetSize(0);
          for (std::size_t row = 0; row < part.GetSize(1) * part.GetSize(2); ++row) {
            itk::Index<3> first = part.GetIndex();
            first[1] += row % part.GetSize(1);
            first[2] += row / part.GetSize(1);
            const float* added = volume + output.ComputeOffset(first);
            std::transform(added, added + width, &input.GetPixel(first), &output.GetPixel(first),
                           std::plus<>());
          }
        },
        nullptr);
  }

  itk::Object::ConstPointer geometry_object_;
  std::function<ScanGeometry()> geometry_ = [] { return ScanGeometry(); };
  RampFilterSettings::Pointer ramp_ = RampFilterSettings::New();
  unsigned m_ProjectionSubsetSize = 64;
  std::optional<bool> weighs_;
};

}  // namespace voxcl
