#pragma once

#include "core/budget.h"
#include "core/kernel.h"
#include "reconstruction/fdk_plan.h"

namespace voxcl {

/// Applies the field-of-view mask and the Hounsfield scale.
class VolumeFinisher {
 public:
  static Demand DemandOf(const FdkPlan& plan);

  VolumeFinisher(Runtime& runtime, const FdkPlan& plan, const Region& slab);

  [[nodiscard]] bool ChangesVoxels() const { return window_count_ > 0 || water_; }

  /// `output` may be `input`.
  void Finish(const DeviceImage& input, const DeviceImage& output) const;
  void Copy(const DeviceImage& input, const DeviceImage& output) const;

 private:
  void Launch(const DeviceImage& input, const DeviceImage& output, std::size_t windows,
              std::optional<double> water) const;

  Runtime& runtime_;
  std::optional<double> water_;
  cl_float4 centre_{};  ///< The whole volume's, as an index of the slab.
  std::size_t window_count_ = 0;
  Buffer windows_;
};

}  // namespace voxcl
