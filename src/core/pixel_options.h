#pragma once

#include "core/kernel.h"

namespace voxcl {

/// How a kernel reads pixels, computes and writes them: the host's side of kernels/common/pixel.cl.
struct PixelPath {
  PixelType from = PixelType::kFloat32;
  PixelType to = PixelType::kFloat32;
  PixelType arithmetic = PixelType::kFloat32;
  bool truncates = false;

  [[nodiscard]] BuildOptions Options(const Runtime& runtime) const;
};

/// float64 if that is `wanted` and the device has it, else float32.
PixelType ArithmeticType(const Runtime& runtime, bool wanted);

/// The numbers as a kernel argument of the type `real`: float32 or float64.
RawArgument AsReals(PixelType real, const std::vector<double>& numbers);

/// The integer type with `type`'s size.
PixelType BitsOf(PixelType type);

}  // namespace voxcl
