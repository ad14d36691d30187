#pragma once

#include <voxcl/fdk.h>

#include <vector>

#include "core/affine.h"

namespace voxcl {

/// Mirrors ViewLines in kernels/reconstruction/ramp_filter.cl.
struct ViewLines {
  cl_float4 ray_across;
  cl_float4 ray_along;
  cl_float2 lead;
  cl_int2 kept;
  cl_int2 pad;
  cl_float scale;
  cl_float slope;
  cl_float offset;
  cl_float progress;
  cl_float overscan;
  cl_float overlap;
  cl_int first;
  cl_int transposed;
  cl_int cross_pixels;
};

/// FDK's geometry, worked out on the host in double precision. LineGrid explains u and v.
struct ScanPlan {
  ScanKind kind;
  std::size_t width = 0;
  std::size_t height = 0;  ///< Even, because lines are filtered in pairs.
  std::size_t longest_pad = 0;
  std::vector<ViewLines> lines;
  std::vector<Matrix34> projections;
  /// A point to (a w, b w, w), where a and b run from 0 to 1 over what the view covers. In the
  /// order of the views' angles, and only if the field of view is masked.
  std::vector<Matrix34> windows;
};

/// Throws InvalidArgument for a scan that FDK would reconstruct wrongly.
ScanPlan PlanScan(const ScanGeometry& geometry, const Grid& detector, const FdkOptions& options);

}  // namespace voxcl
