#pragma once

#include <itkMacro.h>
#include <itkProcessObject.h>
#include <voxcl/device.h>
#include <voxcl/error.h>
#include <voxcl/itk/export.h>

#include <optional>
#include <typeinfo>

namespace voxcl {

/// The device that filters share unless they are given one: the one that Device() opens. It stays
/// open until the process ends. Throws DeviceNotFound.
VOXCL_ITK_EXPORT const Device& DefaultFilterDevice();

/// Asks the system to back a filter's new output with large pages, which it faults in faster.
VOXCL_ITK_EXPORT void PrepareFilterOutput(void* pixels, std::size_t bytes);

/// What all of voxcl's ITK filters add to the ITK class that they derive from.
template <class TParent>
class DeviceFilter : public TParent {
 public:
  void SetDevice(const Device& device) {
    device_ = device;
    this->Modified();
  }
  [[nodiscard]] const Device& GetDevice() const {
    return device_ ? *device_ : DefaultFilterDevice();
  }

 protected:
  // A request for the whole output stays one when the size changes. ITK would keep the old region.
  void GenerateOutputInformation() override {
    auto& output = *this->GetOutput();
    const bool whole = output.GetRequestedRegion() == output.GetLargestPossibleRegion();
    TParent::GenerateOutputInformation();
    if (whole) output.SetRequestedRegionToLargestPossibleRegion();
  }

  void AllocateOutputs() override {
    TParent::AllocateOutputs();
    if constexpr (requires { this->GetRunningInPlace(); }) {
      if (this->GetRunningInPlace()) return;
    }
    auto& pixels = *this->GetOutput()->GetPixelContainer();
    PrepareFilterOutput(pixels.GetBufferPointer(), pixels.Size() * sizeof pixels[0]);
  }

  /// Runs `work`, and turns voxcl's exceptions into the one that ITK programs catch.
  template <class Work>
  void WithItkExceptions(Work&& work) {
    try {
      work();
    } catch (const Error& error) {
      itkExceptionMacro(<< error.what());
    }
  }

  /// Also throws ProcessAborted, if that has been asked for.
  void ReportProgress(float share) {
    this->UpdateProgress(share);
    if (this->GetAbortGenerateData()) throw itk::ProcessAborted(__FILE__, __LINE__);
  }

 private:
  std::optional<Device> device_;
};

/// A filter that runs its ITK parent's code for whatever the device cannot do.
template <class TParent>
class AcceleratedFilter : public DeviceFilter<TParent> {
 public:
  /// Off runs ITK's code. The names are those of ITK's GPU module.
  itkSetMacro(GPUEnabled, bool);
  itkGetConstMacro(GPUEnabled, bool);
  itkBooleanMacro(GPUEnabled);

  /// Whether the last update used voxcl's kernels.
  [[nodiscard]] bool GetRanOnDevice() const { return on_device_; }

 protected:
  /// Decides where this update runs. A machine without a device gets a warning and ITK's code.
  bool ChooseDevice(bool supported) {
    on_device_ = false;
    if (!supported || !m_GPUEnabled) return false;
    this->WithItkExceptions([this] {
      try {
        (void)this->GetDevice();
        on_device_ = true;
      } catch (const DeviceNotFound& error) {
        itkWarningMacro(<< "voxcl runs ITK's code instead of its own: " << error.what());
      }
    });
    return on_device_;
  }

  /// A subclass may compute something else, so it does not count.
  template <class Class, class Object>
  static bool IsExactly(const Object* object) {
    return object != nullptr && typeid(*object) == typeid(Class);
  }

 private:
  bool m_GPUEnabled = true;
  bool on_device_ = false;
};

}  // namespace voxcl
