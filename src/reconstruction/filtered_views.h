#pragma once

#include "core/runtime.h"
#include "reconstruction/scan_plan.h"

namespace voxcl {

/// Mirrors ViewLayout in kernels/reconstruction/filtered_view.cl.
struct ViewLayout {
  cl_int2 first;
  cl_int2 last;
  cl_int2 start;
  cl_int2 pitch;
  cl_int view_pitch;
};

/// The batch of filtered views that the ramp filter fills and the backprojector reads.
struct FilteredViews {
  FilteredViews(Runtime& runtime, const ScanPlan& plan);

  ViewLayout layout;
  std::size_t capacity;
  Buffer memory;
};

}  // namespace voxcl
