#include "core/keys.h"

#include "core/pixel_options.h"
#include "core/pixel_traits.h"

namespace voxcl {

BuildOptions KeyOptions(const Runtime& runtime, PixelType type) {
  const PixelTraits& traits = TraitsOf(type);
  const bool fills_key = traits.bytes >= sizeof(std::int32_t);
  return BuildOptions(runtime)
      .Define("STORED", TraitsOf(fills_key ? BitsOf(type) : type).kernel_name)
      .Define("KEY_BITS", traits.bytes == sizeof(std::int64_t) ? 64 : 32)
      .Define("FLOAT_PIXEL", !traits.integer)
      .Define("FLIP_SIGN", fills_key && traits.lowest == 0);
}

}  // namespace voxcl
