#pragma once

#include <vector>

#include "core/budget.h"
#include "core/kernel.h"
#include "reconstruction/correction_plan.h"

namespace voxcl {

/// Turns raw views into float line integrals.
class Corrector {
 public:
  static Demand DemandOf(const CorrectionPlan& plan, const Region& pixels);

  /// The views hold `pixels` of the detector.
  Corrector(Runtime& runtime, const CorrectionPlan& plan, const Region& pixels,
            std::size_t cross_axis);

  /// Writes `count` slices of `stack` to `output`, from its slice `first_slot` on.
  void Correct(const DeviceImage& stack, std::size_t first_slice, std::size_t count,
               const DeviceImage& output, std::size_t first_slot);

  /// The pixels repaired at each index on the cross axis. Waits for queued work.
  std::vector<cl_uint> Repairs();

 private:
  friend class AxialBlur;

  /// Mirrors Levels in kernels/reconstruction/correct.cl.
  struct Levels {
    cl_float air;
    cl_float dark;
    cl_int coefficients;
    cl_int cross_axis;
  };

  Runtime& runtime_;
  Levels levels_;
  std::size_t rows_;
  Kernel kernel_;
  Buffer maps_;
  Buffer polynomial_;
  Buffer repairs_;
};

/// A symmetric filter along the cross axis of a batch of line integrals.
class AxialBlur {
 public:
  AxialBlur(const Corrector& corrector, const DeviceImage& batch, const std::vector<float>& taps);

  [[nodiscard]] const DeviceImage& Blurred() const { return blurred_; }
  const DeviceImage& Apply(const DeviceImage& batch, std::size_t count);

 private:
  Kernel kernel_;
  cl_int axis_;
  std::size_t radius_;
  Buffer taps_;
  DeviceImage blurred_;
};

}  // namespace voxcl
