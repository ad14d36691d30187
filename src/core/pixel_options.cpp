#include "core/pixel_options.h"

#include "core/pixel_traits.h"

namespace voxcl {

BuildOptions PixelPath::Options(const Runtime& runtime) const {
  const bool in_double = arithmetic == PixelType::kFloat64;
  const auto is_bits = [&](PixelType type) { return type == PixelType::kFloat64 && !in_double; };
  const auto name = [&](PixelType type) {
    return TraitsOf(is_bits(type) ? BitsOf(type) : type).kernel_name;
  };
  // A blend of narrow integers lies between them.
  const bool stays_in_range = from == to && !TraitsOf(to).IsWide();
  return BuildOptions(runtime)
      .Define("PIXEL", name(from))
      .Define("INTEGER_PIXEL", TraitsOf(from).integer)
      .Define("PIXEL_IS_BITS", is_bits(from))
      .Define("RESULT", name(to))
      .Define("INTEGER_RESULT", TraitsOf(to).integer)
      .Define("RESULT_IS_BITS", is_bits(to))
      .Define("RESULT_MASK", name(BitsOf(to)))
      .Define("USE_DOUBLE", in_double)
      .Define("SATURATE", !stays_in_range)
      .Define("TRUNCATE", truncates);
}

PixelType ArithmeticType(const Runtime& runtime, bool wanted) {
  return wanted && runtime.GetTuning().double_precision != 0 ? PixelType::kFloat64
                                                             : PixelType::kFloat32;
}

RawArgument AsReals(PixelType real, const std::vector<double>& numbers) {
  return real == PixelType::kFloat64
             ? RawArgument(numbers)
             : RawArgument(std::vector<float>(numbers.begin(), numbers.end()));
}

PixelType BitsOf(PixelType type) {
  switch (SizeOf(type)) {
    case 1:
      return PixelType::kInt8;
    case 2:
      return PixelType::kInt16;
    case 4:
      return PixelType::kInt32;
    default:
      return PixelType::kInt64;
  }
}

}  // namespace voxcl
