#pragma once

#include <bit>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "core/kernel.h"

namespace voxcl {

// The host's side of kernels/common/keys.cl: pixels as signed integers in the same order.

BuildOptions KeyOptions(const Runtime& runtime, PixelType type);

template <class Pixel>
using KeyOf = std::conditional_t<sizeof(Pixel) == 8, std::int64_t, std::int32_t>;

template <class Pixel>
KeyOf<Pixel> Reorder(KeyOf<Pixel> bits) {
  using Limits = std::numeric_limits<KeyOf<Pixel>>;
  if (std::is_floating_point_v<Pixel>) return bits < 0 ? bits ^ Limits::max() : bits;
  return std::is_unsigned_v<Pixel> && sizeof(Pixel) == sizeof bits ? bits ^ Limits::min() : bits;
}

template <class Pixel>
KeyOf<Pixel> ToKey(Pixel pixel) {
  if constexpr (sizeof(Pixel) == sizeof(KeyOf<Pixel>)) {
    return Reorder<Pixel>(std::bit_cast<KeyOf<Pixel>>(pixel));
  } else {
    return pixel;
  }
}

template <class Pixel>
Pixel FromKey(KeyOf<Pixel> key) {
  if constexpr (sizeof(Pixel) == sizeof key) {
    return std::bit_cast<Pixel>(Reorder<Pixel>(key));
  } else {
    return static_cast<Pixel>(key);
  }
}

}  // namespace voxcl
