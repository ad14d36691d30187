#pragma once

#include <voxcl/correction.h>
#include <voxcl/device_image.h>
#include <voxcl/export.h>
#include <voxcl/image_stream.h>
#include <voxcl/progress.h>
#include <voxcl/scan_geometry.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

namespace voxcl {

/// The library that computes the ramp filter. Automatic means VkFFT on a GPU, else clFFT.
enum class FftEngine { kAutomatic, kClFft, kVkFft };

enum class RampWindow { kRamLak, kSheppLogan, kCosine, kHamming, kHann };

struct FdkOptions {
  Correction correction;

  RampWindow window = RampWindow::kRamLak;
  double cut_off = 1;  ///< Where the window ends, as a fraction of the Nyquist frequency.
  double hann_y = 0;   ///< The cut-off of a Hann window along the rotation axis; 0 for none.
  /// For objects wider than the detector: continues each row by this fraction of its length.
  double pad = 0;

  /// The least gap between views, in degrees, that can make a scan a short one.
  double short_scan_gap = 20;
  /// Reconstructs an arc that is too short, with the streaks that this gives.
  bool limited_angle = false;
  /// Whether a displaced detector is treated as a half fan.
  bool half_fan = true;

  /// Sets voxels that some views miss to the value of air.
  bool mask_field_of_view = false;
  /// Water's attenuation. If set, the volume is in Hounsfield units.
  std::optional<double> water;

  FftEngine fft = FftEngine::kAutomatic;
  Progress progress;  ///< Counts views.
};

/// What kind of scan the geometry turned out to be.
struct ScanKind {
  bool parallel = false;
  bool short_scan = false;
  bool half_fan = false;
  double arc_degrees = 360;
};

/// What a reconstruction in slabs did.
struct VOXCL_EXPORT FdkReport {
  std::vector<std::size_t> slabs;  ///< For each device.
  std::uint64_t bytes_read = 0;    ///< Of the projections.
  /// The repaired pixels (see Correction) in each detector row that was used, over all views.
  std::vector<std::uint64_t> repairs;

  [[nodiscard]] std::size_t RepairedPixels() const;
  /// Adds the report on another part of the same volume.
  void Merge(const FdkReport& other);
};

/// Reconstruction of a circular scan by Feldkamp, Davis and Kress's method. Cone, fan and parallel
/// beams, short scans and half fans are recognised from the geometry.
///
/// `projections` is a stack with one slice for each view of the geometry. The volume is float32.
/// Every call returns when the volume is complete.
class VOXCL_EXPORT Fdk {
 public:
  Fdk(Device device, ScanGeometry geometry, FdkOptions options = {});
  /// The devices share the slabs of a volume on the host. All other work goes to the first.
  Fdk(std::vector<Device> devices, ScanGeometry geometry, FdkOptions options = {});

  /// `detector` gives the first two axes of every view.
  [[nodiscard]] ScanKind Classify(const Grid& detector) const;

  [[nodiscard]] DeviceImage Run(const DeviceImage& projections, const Grid& volume) const;
  void Run(const DeviceImage& projections, const DeviceImage& volume) const;

  /// The volume is made in slabs that fit, each from the detector rows that it sees.
  [[nodiscard]] Image Run(const ImageView& projections, const Grid& volume) const;
  void Run(const ImageView& projections, const MutableImageView& volume) const;
  /// With a `part`, only those voxels are written.
  FdkReport Run(const ImageSource& projections, const ImageTarget& volume,  // NOLINT(*-nodiscard)
                const std::optional<Region>& part = {}) const;

  /// The OpenCL C source of the filtering and backprojection kernels.
  static const char* GetOpenCLSource();

 private:
  friend class FdkStream;

  std::vector<Device> devices_;
  ScanGeometry geometry_;
  FdkOptions options_;
};

/// One reconstruction that takes its views as they are acquired or read, one or many at a time.
class VOXCL_EXPORT FdkStream {
 public:
  /// `detector` gives the pixel type and the first two axes of every view.
  FdkStream(const Fdk& fdk, const ImageFormat& detector, const DeviceImage& volume);
  ~FdkStream();
  FdkStream(const FdkStream&) = delete;
  FdkStream& operator=(const FdkStream&) = delete;

  /// Takes the next views of the geometry. Host pixels may be reused as soon as this returns.
  /// After an exception other than a refusal of the views, the stream cannot go on.
  void Add(const ImageView& views);
  void Add(const ImageSource& views);
  void Add(const DeviceImage& views);

  /// A new image with the reconstruction from the views so far.
  [[nodiscard]] DeviceImage Preview();

  /// Waits until the volume is complete. Throws InvalidArgument if views are missing.
  void Finish();

  [[nodiscard]] ScanKind Kind() const;

  /// Waits for the views so far, and counts their repaired pixels (see Correction).
  [[nodiscard]] std::size_t RepairedPixels();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace voxcl
