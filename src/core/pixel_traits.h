#pragma once

#include <voxcl/image.h>

#include <cstddef>

namespace voxcl {

struct PixelTraits {
  const char* name;
  const char* kernel_name;  ///< The OpenCL C type.
  std::size_t bytes;
  bool integer;
  double lowest;
  double highest;
};

const PixelTraits& TraitsOf(PixelType type);

}  // namespace voxcl
