#pragma once

#include "core/kernel.h"
#include "reconstruction/batching.h"
#include "reconstruction/filtered_views.h"

namespace voxcl {

/// Turns a batch of line integrals into filtered views: weights, padding and ramp.
class RampFilter {
 public:
  RampFilter(Runtime& runtime, const FdkPlan& plan, const Batching& batching,
             const FilteredViews& target);

  /// The batch's first slice is view `first_view` of the scan.
  void Filter(const DeviceImage& batch, std::size_t first_view, std::size_t views);

 private:
  Runtime& runtime_;
  const FilteredViews& target_;
  std::size_t width_;
  std::size_t pairs_;
  std::size_t first_line_;
  std::size_t first_cross_;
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
  FftMemory memory_;
};

}  // namespace voxcl
