#pragma once

#include <voxcl/demons_solver.h>
#include <voxcl/export.h>
#include <voxcl/histogram_matching.h>
#include <voxcl/progress.h>

#include <functional>
#include <optional>
#include <vector>

namespace voxcl {

struct PyramidLevel {
  Size3 shrink{1, 1, 1};  ///< Along each axis of both images.
  std::size_t iterations = 10;
};

/// One level for each count, coarsest first. The last has full size, and each before it half.
VOXCL_EXPORT std::vector<PyramidLevel> HalvingPyramid(const std::vector<std::size_t>& iterations);

struct DemonsIteration {
  std::size_t level = 0;      ///< From 0, the coarsest.
  std::size_t iteration = 0;  ///< From 1 on each level.
  DemonsStatistics statistics;
};

struct DemonsOptions {
  std::size_t iterations = 10;  ///< Not used with a pyramid.
  Progress progress;            ///< Counts iterations.
  DemonsSettings settings;

  /// Levels as ITK's MultiResolutionPDEDeformableRegistration makes them. Empty for none.
  std::vector<PyramidLevel> pyramid;
  /// If set, the moving image's intensities are first matched to the fixed image's.
  std::optional<HistogramMatching> match_histograms;

  std::optional<DeviceImage> initial_field;  ///< On any grid.
  /// On any grid. Where a mask is 0, or does not reach, its image counts as absent.
  std::optional<DeviceImage> fixed_mask;
  std::optional<DeviceImage> moving_mask;

  /// A level ends once the RMS change is below this.
  double rms_stop = 0;
  /// Called after each iteration. Returning false ends the run with the field so far.
  /// With this or `rms_stop`, the host waits for each iteration.
  std::function<bool(const DemonsIteration&)> observer;
};

/// Deformable registration as ITK's demons filters do it.
///
/// The images are both 2D or both 3D, and may differ in size, geometry and pixel type. The result
/// is a field u on the fixed grid such that moving(x + u(x)) matches fixed(x). It is float32 (see
/// field.h), and has the same bits on every run on one device.
class VOXCL_EXPORT Demons {
 public:
  explicit Demons(Device device, DemonsOptions options = {});

  [[nodiscard]] DeviceImage Run(const DeviceImage& fixed, const DeviceImage& moving) const;
  void Run(const DeviceImage& fixed, const DeviceImage& moving, const DeviceImage& field) const;

  [[nodiscard]] Image Run(const ImageView& fixed, const ImageView& moving) const;

  /// The format of the field that registration to a fixed image on `grid` gives.
  static ImageFormat FieldFormat(const Grid& grid);

  /// Throws the OutOfMemory that Run would for such images on the host, before they are read.
  void RequireRoom(const ImageFormat& fixed, const ImageFormat& moving) const;

  /// The OpenCL C source of the demons kernels.
  static const char* GetOpenCLSource();

 private:
  Device device_;
  DemonsOptions options_;
};

}  // namespace voxcl
