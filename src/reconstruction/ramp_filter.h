#pragma once

#include <voxcl/fdk.h>

#include <optional>

#include "core/kernel.h"
#include "reconstruction/fft.h"
#include "reconstruction/filtered_views.h"
#include "reconstruction/scan_plan.h"

namespace voxcl {

/// Which slices of a stack are which views of the scan, and where in the batch they go.
struct ViewRange {
  std::size_t first_slice;
  std::size_t first_view;
  std::size_t first_slot;
  std::size_t count;
};

/// Turns raw views into filtered ones: logarithm, weights and ramp.
class RampFilter {
 public:
  RampFilter(Runtime& runtime, const ScanPlan& plan, PixelType type, const FdkOptions& options,
             const FilteredViews& target);

  void Filter(const DeviceImage& stack, const ViewRange& views);

  /// Waits for queued work, and names the first view with a pixel that was not finite.
  std::optional<std::size_t> FirstBadView();

 private:
  Runtime& runtime_;
  const FilteredViews& target_;
  std::size_t width_;
  std::size_t pairs_;
  std::optional<double> air_;
  FftShape shape_;
  Fft& fft_;
  Kernel weigh_;
  Kernel clear_;
  Kernel multiply_;
  Kernel store_;
  Buffer lines_;
  Buffer spectrum_;
  Buffer rows_;
  Buffer first_bad_view_;
};

}  // namespace voxcl
