#pragma once

#include <voxcl/fdk.h>

#include <vector>

namespace voxcl {

/// Which rays a scan measures once and which twice. Angles are in radians.
struct Coverage {
  ScanKind kind;
  /// Each view's share of the circle, over the number of times that a full circle measures a ray.
  std::vector<double> shares;
  std::vector<double> progress;  ///< Each view's angle from the start of a short scan.
  double overscan = 0;           ///< Half of a short scan's arc beyond 180 degrees.
  /// The fan angles that every view reaches on its narrow and on its wide side, signed as the wide.
  double narrow_side = 0;
  double wide_side = 0;
};

/// Throws InvalidArgument for a scan that FDK would reconstruct wrongly.
Coverage FindCoverage(const ScanGeometry& geometry, const Grid& detector,
                      const FdkOptions& options);

}  // namespace voxcl
