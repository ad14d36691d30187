#pragma once

#include <voxcl/fdk.h>

#include <vector>

#include "reconstruction/correction_plan.h"
#include "reconstruction/scan_plan.h"

namespace voxcl {

/// The part of every view that a slab of the volume needs.
struct Band {
  std::size_t first_line = 0;  ///< Even, as is their number.
  std::size_t lines = 0;
  Region pixels;  ///< Of the projection stack, with the margins of the filters.
};

/// What all slabs and devices of one reconstruction share.
struct FdkPlan {
  /// Throws InvalidArgument also if the volume reaches the source, or if no view sees it.
  FdkPlan(const ScanGeometry& geometry, const ImageFormat& detector, const Grid& volume,
          const FdkOptions& options);

  [[nodiscard]] std::size_t Views() const { return scan.lines.size(); }
  [[nodiscard]] Band WholeBand() const { return BandOfLines(0, scan.height); }
  [[nodiscard]] Band BandOf(const Region& slab) const;

  ImageFormat stack;
  Grid volume;
  FdkOptions options;
  ScanPlan scan;
  CorrectionPlan correction;
  std::size_t cross_axis;   ///< The image axis across the first view's lines.
  std::vector<float> blur;  ///< Along that axis; empty for none.

 private:
  [[nodiscard]] Band BandOfLines(std::size_t first, std::size_t end) const;
};

}  // namespace voxcl
