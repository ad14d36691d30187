#pragma once

#include <voxcl/fdk.h>

#include <vector>

#include "core/affine.h"

namespace voxcl {

/// Mirrors ViewLines in kernels/reconstruction/ramp_filter.cl.
struct ViewLines {
  cl_float4 ray_across;
  cl_float4 ray_along;
  cl_float2 weight;
  cl_float slope;
  cl_float offset;
  cl_int transposed;
};

/// FDK's geometry, worked out on the host in double precision. In a filtered view u runs along the
/// ramp, perpendicular to the projected rotation axis, and v counts the lines.
struct ScanPlan {
  std::size_t width = 0;
  std::size_t height = 0;  ///< Even, because lines are filtered in pairs.
  std::vector<ViewLines> lines;
  /// A point to (u w, v w, w), where w is its depth from the source over the isocentre's.
  std::vector<Matrix34> projections;
};

/// Throws InvalidArgument for a scan that plain FDK would reconstruct wrongly.
ScanPlan PlanScan(const ScanGeometry& geometry, const Grid& detector, const FdkOptions& options);

}  // namespace voxcl
