#pragma once

#include <voxcl/correction.h>

#include "core/kernel.h"

namespace voxcl {

/// Turns raw views into float line integrals.
class Corrector {
 public:
  /// Throws InvalidArgument if `correction` does not suit views of this format.
  Corrector(const Device& device, const ImageFormat& detector, const Correction& correction);

  /// Writes `count` slices of `stack` to `output`, from its slice `first_slot` on.
  void Correct(const DeviceImage& stack, std::size_t first_slice, std::size_t count,
               const DeviceImage& output, std::size_t first_slot);

  /// Waits for queued work.
  std::size_t RepairedPixels();

  /// Mirrors Levels in kernels/reconstruction/correct.cl.
  struct Levels {
    cl_float air;
    cl_float dark;
    cl_int coefficients;
  };

 private:
  friend class AxialBlur;

  Runtime& runtime_;
  Levels levels_;
  Kernel kernel_;
  Buffer maps_;
  Buffer polynomial_;
  Buffer repairs_;
};

/// A Hann window along one image axis of a batch of line integrals.
class AxialBlur {
 public:
  AxialBlur(const Corrector& corrector, const DeviceImage& batch, std::size_t axis, double cut_off);

  const DeviceImage& Apply(const DeviceImage& batch, std::size_t count);

 private:
  Kernel kernel_;
  std::size_t axis_;
  std::vector<float> taps_;
  Buffer device_taps_;
  DeviceImage blurred_;
};

}  // namespace voxcl
