#pragma once

#include "core/runtime.h"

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
  static std::size_t Bytes(std::size_t width, std::size_t lines, std::size_t views);

  FilteredViews(Runtime& runtime, std::size_t width, std::size_t lines, std::size_t views);

  ViewLayout layout;
  Buffer memory;
};

}  // namespace voxcl
