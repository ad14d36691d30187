#pragma once

#include <voxcl/device_image.h>

#include <vector>

#include "core/kernel.h"
#include "reconstruction/filtered_views.h"
#include "reconstruction/scan_plan.h"
#include "reconstruction/tiling.h"

namespace voxcl {

/// Adds batches of filtered views to a volume.
class Backprojector {
 public:
  /// `views` holds the lines from `first_line` on.
  Backprojector(const ScanPlan& plan, const FilteredViews& views, std::size_t first_line,
                DeviceImage volume);

  /// The batch that starts at view 0 overwrites the volume.
  void Add(std::size_t first_view, std::size_t count);

 private:
  [[nodiscard]] Kernel MakeKernel() const;

  Runtime& runtime_;
  const FilteredViews& views_;
  DeviceImage volume_;
  ImageFormat walked_;  ///< The volume, with its axes as the kernel takes them.
  std::vector<Matrix34> matrices_;
  Tiling tiling_;
  Kernel kernel_;
  Buffer device_matrices_;
};

}  // namespace voxcl
