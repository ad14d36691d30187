#pragma once

#include <itkDemonsRegistrationFilter.h>
#include <itkDiffeomorphicDemonsRegistrationFilter.h>
#include <itkFastSymmetricForcesDemonsRegistrationFilter.h>
#include <itkTimeProbe.h>
#include <voxcl/demons.h>
#include <voxcl/itk/conversions.h>
#include <voxcl/itk/device_filter.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

namespace voxcl {

/// ITK's difference function, with the device's statistics behind its getters.
template <class TFunction>
class ReportingFunction : public TFunction {
 public:
  using Self = ReportingFunction;
  using Pointer = itk::SmartPointer<Self>;
  itkSimpleNewMacro(Self);

  /// With none, the getters give ITK's own values again.
  void Report(const std::optional<DemonsStatistics>& statistics) { reported_ = statistics; }

  [[nodiscard]] double GetMetric() const override {
    return reported_ ? reported_->metric : TFunction::GetMetric();
  }

  using Change = decltype(std::declval<const TFunction&>().GetRMSChange());
  [[nodiscard]] Change GetRMSChange() const override {
    if (reported_) return reported_->rms_change;
    return TFunction::GetRMSChange();
  }

 private:
  std::optional<DemonsStatistics> reported_;
};

/// One of ITK's three demons filters, with its iterations on the device. Use the aliases below.
///
/// ITK's own loop still runs, so events, stopping, aborting and settings that an observer changes
/// behave as they do there. docs/itk.md lists what makes it run ITK's code instead.
template <class TParent, DemonsVariant kVariant>
class DemonsFilter : public AcceleratedFilter<TParent> {
 public:
  using Self = DemonsFilter;
  using Superclass = TParent;
  using Pointer = itk::SmartPointer<Self>;
  using ConstPointer = itk::SmartPointer<const Self>;
  using GPUDemonsRegistrationFunctionType =
      ReportingFunction<typename TParent::DemonsRegistrationFunctionType>;
  itkSimpleNewMacro(Self);
  itkCreateAnotherMacro(Self);

  /// While something observes IterationEvent, the field comes to the output before each event and
  /// goes back after it. Turn that off if observers neither read nor edit the field.
  itkSetMacro(ObserversUseField, bool);
  itkGetConstMacro(ObserversUseField, bool);
  itkBooleanMacro(ObserversUseField);

  /// The probes of ITK's GPU module. They time the last update's upload, iterations and download.
  /// Smoothing is part of an iteration's kernel, so its probe stays at zero.
  [[nodiscard]] const itk::TimeProbe& GetInitTime() const { return upload_time_; }
  [[nodiscard]] const itk::TimeProbe& GetComputeUpdateTime() const { return iteration_time_; }
  [[nodiscard]] const itk::TimeProbe& GetApplyUpdateTime() const { return download_time_; }
  [[nodiscard]] const itk::TimeProbe& GetSmoothFieldTime() const { return smoothing_time_; }

  static const char* GetOpenCLSource() { return Demons::GetOpenCLSource(); }

 protected:
  DemonsFilter() {
    using Stock = TParent::DemonsRegistrationFunctionType;
    if (this->template IsExactly<Stock>(this->GetDifferenceFunction().GetPointer())) {
      this->SetDifferenceFunction(function_);
    }
  }

  // Unlike ITK's, every variant takes a moving image on another grid.
  void VerifyInputInformation() const override {
    if (!IsFieldOnFixedGrid(this->GetInput())) TParent::VerifyInputInformation();
  }

  void GenerateData() override {
    if (!this->ChooseDevice(IsSupported())) {
      function_->Report(std::nullopt);
      return TParent::GenerateData();
    }
    // A run that was aborted, or that is reinitialised by hand, goes on from the output.
    start_ = this->GetIsInitialized() ? this->GetOutput() : this->GetInput();
    output_is_current_ = false;
    for (itk::TimeProbe* probe : {&upload_time_, &iteration_time_, &download_time_}) probe->Reset();
    try {
      this->WithItkExceptions([this] { RunItksLoop(); });
    } catch (const itk::ProcessAborted&) {
      solver_.reset();
      throw;
    } catch (...) {
      solver_.reset();
      this->SetIsInitialized(false);
      throw;
    }
    solver_.reset();
  }

  void CopyInputToOutput() override {
    if (!this->GetRanOnDevice()) TParent::CopyInputToOutput();
  }

  void InitializeIteration() override {
    if (!this->GetRanOnDevice()) TParent::InitializeIteration();
  }

  double CalculateChange() override {
    return this->GetRanOnDevice() ? 1 : TParent::CalculateChange();
  }

  void ApplyUpdate(const double& time_step) override {
    if (!this->GetRanOnDevice()) return TParent::ApplyUpdate(time_step);
    if (!IsSupported()) throw InvalidArgument("the interpolator or function changed during a run");
    if (solver_ && uploaded_ != ImagesNow()) {
      StoreField();
      solver_.reset();
    }
    DemonsSolver& solver = Solver();
    iteration_time_.Start();
    const DemonsStatistics statistics = solver.MeasuredStep(Settings());
    iteration_time_.Stop();
    output_is_current_ = false;
    if (statistics.voxels > 0) function_->Report(statistics);
    this->SetRMSChange(function_->GetRMSChange());
    if (m_ObserversUseField && this->HasObserver(itk::IterationEvent())) StoreField();
  }

 private:
  using Field = TParent::DisplacementFieldType;
  using Stamp = std::pair<itk::ModifiedTimeType, itk::ModifiedTimeType>;
  static constexpr bool kTypesFit = kIsScalarImage<typename TParent::FixedImageType> &&
                                    kIsScalarImage<typename TParent::MovingImageType> &&
                                    kIsFieldImage<Field>;

  [[nodiscard]] bool IsFieldOnFixedGrid([[maybe_unused]] const Field* field) const {
    if constexpr (kTypesFit) {
      const auto* fixed = this->GetFixedImage();
      if (field == nullptr || fixed == nullptr) return true;
      const auto& region = fixed->GetLargestPossibleRegion();
      return field->GetLargestPossibleRegion() == region &&
             GridOf(*field, region).Matches(GridOf(*fixed, region));
    }
    return false;
  }

  [[nodiscard]] bool IsSupported() const {
    using Linear = GPUDemonsRegistrationFunctionType::DefaultInterpolatorType;
    const Field& output = *this->GetOutput();
    return this->template IsExactly<Self>(this) &&
           this->GetDifferenceFunction().GetPointer() == function_.GetPointer() &&
           this->template IsExactly<Linear>(function_->GetMovingImageInterpolator()) &&
           output.GetRequestedRegion() == output.GetLargestPossibleRegion() &&
           IsFieldOnFixedGrid(&output);
  }

  void RunItksLoop() {
    try {
      TParent::GenerateData();
    } catch (const itk::ProcessAborted&) {
      StoreField();
      throw;
    }
    StoreField();
  }

  /// Changes when an observer replaces or modifies an image.
  [[nodiscard]] Stamp ImagesNow() const {
    return {this->GetFixedImage()->GetMTime(), this->GetMovingImage()->GetMTime()};
  }

  /// The solver, with the images and the field as they are now.
  DemonsSolver& Solver() {
    if constexpr (kTypesFit) {
      const Device& device = this->GetDevice();
      upload_time_.Start();
      if (!solver_) {
        solver_.emplace(DeviceImage(device, ViewOf(*this->GetFixedImage())),
                        DeviceImage(device, ViewOf(*this->GetMovingImage())));
        uploaded_ = ImagesNow();
      }
      if (start_ != nullptr) solver_->SetField(ViewOf(*start_));
      start_ = nullptr;
      upload_time_.Stop();
    }
    return solver_.value();
  }

  // Observers edit pixels without calling Modified(), so the next iteration starts from the output.
  void StoreField() {
    if constexpr (kTypesFit) {
      if (output_is_current_) return;
      const DemonsSolver& solver = Solver();
      download_time_.Start();
      solver.GetField(MutableViewOf(*this->GetOutput()));
      download_time_.Stop();
      this->GetOutput()->Modified();
      output_is_current_ = true;
      start_ = this->GetOutput();
    }
  }

  template <class Deviations>
  static Vector3 Sigma(bool smooths, const Deviations& deviations) {
    Vector3 sigma{};
    for (unsigned axis = 0; smooths && axis < std::min(3U, Deviations::Length); ++axis) {
      sigma[axis] = std::abs(deviations[axis]);
    }
    return sigma;
  }

  [[nodiscard]] DemonsSettings Settings() const {
    DemonsSettings settings{kVariant};
    settings.field_sigma = Sigma(this->GetSmoothDisplacementField(), this->GetStandardDeviations());
    settings.update_sigma =
        Sigma(this->GetSmoothUpdateField(), this->GetUpdateFieldStandardDeviations());
    settings.kernel_error = this->GetMaximumError();
    settings.kernel_radius = this->GetMaximumKernelWidth();
    settings.intensity_threshold = std::max(this->GetIntensityDifferenceThreshold(), 0.0);
    if constexpr (kVariant == DemonsVariant::kClassic) {
      if (this->GetUseMovingImageGradient()) settings.gradient = DemonsGradient::kMappedMoving;
    } else {
      settings.gradient = static_cast<DemonsGradient>(this->GetUseGradientType());
      settings.max_step = std::max(this->GetMaximumUpdateStepLength(), 0.0);
    }
    if constexpr (kVariant == DemonsVariant::kDiffeomorphic) {
      settings.first_order = this->GetUseFirstOrderExp();
    }
    return settings;
  }

  GPUDemonsRegistrationFunctionType::Pointer function_ = GPUDemonsRegistrationFunctionType::New();
  bool m_ObserversUseField = true;

  // These last for one update.
  std::optional<DemonsSolver> solver_;
  Stamp uploaded_;
  const Field* start_ = nullptr;  ///< A field that the solver has yet to get.
  bool output_is_current_ = false;

  itk::TimeProbe upload_time_;
  itk::TimeProbe iteration_time_;
  itk::TimeProbe download_time_;
  itk::TimeProbe smoothing_time_;
};

template <class TFixed, class TMoving, class TField>
using DemonsRegistrationFilter =
    DemonsFilter<itk::DemonsRegistrationFilter<TFixed, TMoving, TField>, DemonsVariant::kClassic>;

template <class TFixed, class TMoving, class TField>
using FastSymmetricForcesDemonsRegistrationFilter =
    DemonsFilter<itk::FastSymmetricForcesDemonsRegistrationFilter<TFixed, TMoving, TField>,
                 DemonsVariant::kSymmetric>;

template <class TFixed, class TMoving, class TField>
using DiffeomorphicDemonsRegistrationFilter =
    DemonsFilter<itk::DiffeomorphicDemonsRegistrationFilter<TFixed, TMoving, TField>,
                 DemonsVariant::kDiffeomorphic>;

}  // namespace voxcl
