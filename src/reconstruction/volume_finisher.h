#pragma once

#include <voxcl/fdk.h>

#include "core/kernel.h"
#include "reconstruction/scan_plan.h"

namespace voxcl {

/// Applies the field-of-view mask and the Hounsfield scale.
class VolumeFinisher {
 public:
  VolumeFinisher(Runtime& runtime, const ScanPlan& plan, const Grid& volume,
                 const FdkOptions& options);

  [[nodiscard]] bool ChangesVoxels() const { return window_count_ > 0 || water_; }

  /// `output` may be `input`.
  void Finish(const DeviceImage& input, const DeviceImage& output) const;
  void Copy(const DeviceImage& input, const DeviceImage& output) const;

 private:
  void Launch(const DeviceImage& input, const DeviceImage& output, std::size_t windows,
              std::optional<double> water) const;

  Runtime& runtime_;
  std::optional<double> water_;
  std::size_t window_count_ = 0;
  Buffer windows_;
};

}  // namespace voxcl
