#pragma once

#include <voxcl/device_image.h>
#include <voxcl/export.h>

#include <memory>
#include <optional>

namespace voxcl {

/// ITK's DemonsRegistrationFilter, FastSymmetricForcesDemonsRegistrationFilter and
/// DiffeomorphicDemonsRegistrationFilter.
enum class DemonsVariant { kClassic, kSymmetric, kDiffeomorphic };

/// The gradient that the force follows, in ITK's order. The classic variant has kFixed and
/// kMappedMoving.
enum class DemonsGradient { kSymmetric, kFixed, kWarpedMoving, kMappedMoving };

/// What one iteration does. The defaults are ITK's.
struct DemonsSettings {
  DemonsVariant variant = DemonsVariant::kClassic;
  /// Unset: kFixed for the classic variant, else kSymmetric.
  std::optional<DemonsGradient> gradient;

  /// The smoothing of the field and of each update, in voxels along each axis; 0 for none.
  Vector3 field_sigma{1, 1, 1};
  Vector3 update_sigma{0, 0, 0};
  double kernel_error = 0.1;       ///< The share of a Gaussian that may be cut off.
  std::size_t kernel_radius = 30;  ///< ITK's MaximumKernelWidth.

  /// Differences below this exert no force.
  double intensity_threshold = 0.001;
  /// The longest update, in RMS voxel spacings; 0 for no limit. The classic variant's is always
  /// 0.5.
  double max_step = 0.5;
  /// Makes the diffeomorphic variant compose the update itself instead of its exponential.
  bool first_order = false;
};

/// Over the voxels that map into the moving image, before the iteration's update is applied.
struct DemonsStatistics {
  double metric = 0;      ///< The mean squared difference.
  double rms_change = 0;  ///< The RMS length of the update.
  std::size_t voxels = 0;
};

/// Demons on one grid, an iteration at a time. `Demons` is the usual way to call this. A voxel that
/// is not finite counts as outside its image. Threads do not share a solver.
class VOXCL_EXPORT DemonsSolver {
 public:
  /// Queues float32 copies of the images, and starts from a zero field on the fixed grid.
  DemonsSolver(const DeviceImage& fixed, const DeviceImage& moving);
  ~DemonsSolver();
  DemonsSolver(DemonsSolver&& other) noexcept;
  DemonsSolver& operator=(DemonsSolver&& other) noexcept;

  /// Continues from this field, which may lie on another grid.
  void SetField(const DeviceImage& field);
  void SetField(const ImageView& field);

  /// Queues an iteration.
  void Step(const DemonsSettings& settings);

  /// Runs an iteration, and waits for its statistics.
  DemonsStatistics MeasuredStep(const DemonsSettings& settings);

  /// The field so far. On the device it is float32; on the host it may be float64 too.
  void GetField(const DeviceImage& field) const;
  void GetField(const MutableImageView& field) const;

  /// Ends the solver's use, and frees its buffers before it allocates the result.
  [[nodiscard]] DeviceImage TakeField() &&;

 private:
  class Engine;
  std::unique_ptr<Engine> engine_;
};

}  // namespace voxcl
