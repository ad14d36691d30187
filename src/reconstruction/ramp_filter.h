#pragma once

#include <voxcl/fdk.h>

#include "core/kernel.h"
#include "reconstruction/fft.h"
#include "reconstruction/filtered_views.h"
#include "reconstruction/scan_plan.h"

namespace voxcl {

/// Turns a batch of line integrals into filtered views: weights, padding and ramp.
class RampFilter {
 public:
  RampFilter(Runtime& runtime, const ScanPlan& plan, const FdkOptions& options,
             const FilteredViews& target);

  /// The batch's first slice is view `first_view` of the scan.
  void Filter(const DeviceImage& batch, std::size_t first_view, std::size_t views);

 private:
  Runtime& runtime_;
  const FilteredViews& target_;
  std::size_t width_;
  std::size_t pairs_;
  std::size_t longest_pad_;
  FftShape shape_;
  Fft& fft_;
  Kernel weigh_;
  Kernel pad_;
  Kernel clear_;
  Kernel multiply_;
  Kernel store_;
  Buffer lines_;
  Buffer spectrum_;
  Buffer rows_;
};

}  // namespace voxcl
