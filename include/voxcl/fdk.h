#pragma once

#include <voxcl/device_image.h>
#include <voxcl/export.h>
#include <voxcl/progress.h>
#include <voxcl/scan_geometry.h>

#include <memory>
#include <optional>

namespace voxcl {

/// The library that computes the ramp filter. Automatic means VkFFT on a GPU, else clFFT.
enum class FftEngine { kAutomatic, kClFft, kVkFft };

struct FdkOptions {
  /// The cut-off of a Hann window on the ramp, as a fraction of the Nyquist frequency; 0 for none.
  double hann = 0;
  /// As in RTK, uint16 pixels are intensities I and become ln(i0 / max(I, 1)), with an i0 of 65535
  /// if none is set. Pixels of other types are line integrals already, and refuse an i0.
  std::optional<double> i0;
  /// Takes uint16 pixels as line integrals too.
  bool line_integrals = false;
  /// A detector that is displaced by a tenth of its width or more is refused, since a half-fan
  /// scan would come out wrong. Set this if the object fits on the detector in every view.
  bool ignore_displacement = false;
  FftEngine fft = FftEngine::kAutomatic;
  Progress progress;  ///< Counts views.
};

/// Cone-beam reconstruction of a full-circle scan by Feldkamp, Davis and Kress's method.
///
/// `projections` is a stack with one slice for each view of the geometry. The volume is float32.
/// Every call returns when the volume is complete.
class VOXCL_EXPORT Fdk {
 public:
  Fdk(Device device, ScanGeometry geometry, FdkOptions options = {});

  [[nodiscard]] DeviceImage Run(const DeviceImage& projections, const Grid& volume) const;
  void Run(const DeviceImage& projections, const DeviceImage& volume) const;

  /// The projections go to the device a batch at a time.
  [[nodiscard]] Image Run(const ImageView& projections, const Grid& volume) const;
  void Run(const ImageView& projections, const MutableImageView& volume) const;

  /// The OpenCL C source of the filtering and backprojection kernels.
  static const char* GetOpenCLSource();

 private:
  friend class FdkStream;

  Device device_;
  ScanGeometry geometry_;
  FdkOptions options_;
};

/// One reconstruction that takes its views in portions, so that they need not all be in memory.
class VOXCL_EXPORT FdkStream {
 public:
  /// `detector` gives the pixel type and the first two axes of every view.
  FdkStream(const Fdk& fdk, const ImageFormat& detector, const DeviceImage& volume);
  ~FdkStream();
  FdkStream(const FdkStream&) = delete;
  FdkStream& operator=(const FdkStream&) = delete;

  /// Takes the next views of the geometry. Host pixels may be reused as soon as this returns.
  void Add(const ImageView& views);
  void Add(const DeviceImage& views);

  /// Waits until the volume is complete. Throws InvalidArgument if views are missing, or if one
  /// had a pixel that is not finite.
  void Finish();

 private:
  class Pipeline;
  std::unique_ptr<Pipeline> pipeline_;
};

}  // namespace voxcl
