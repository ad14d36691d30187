#pragma once

#include <voxcl/image.h>

#include <cstddef>
#include <cstdint>

namespace voxcl {

struct PixelTraits {
  const char* name;
  const char* kernel_name;  ///< The OpenCL C type.
  std::size_t bytes;
  bool integer;
  double lowest;
  double highest;

  /// Whether some values need more precision than a float has.
  [[nodiscard]] bool IsWide() const { return bytes > (integer ? 2U : 4U); }
};

VOXCL_EXPORT const PixelTraits& TraitsOf(PixelType type);

/// Calls `visit` with a zero of the C++ type that `type` stands for.
template <class Visitor>
auto WithPixel(PixelType type, Visitor&& visit) {
  switch (type) {
    case PixelType::kUInt8:
      return visit(std::uint8_t{});
    case PixelType::kInt16:
      return visit(std::int16_t{});
    case PixelType::kUInt16:
      return visit(std::uint16_t{});
    case PixelType::kInt8:
      return visit(std::int8_t{});
    case PixelType::kInt32:
      return visit(std::int32_t{});
    case PixelType::kUInt32:
      return visit(std::uint32_t{});
    case PixelType::kInt64:
      return visit(std::int64_t{});
    case PixelType::kUInt64:
      return visit(std::uint64_t{});
    case PixelType::kFloat64:
      return visit(double{});
    default:
      return visit(float{});
  }
}

}  // namespace voxcl
