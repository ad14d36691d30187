#include "cli/contact_sheet.h"

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace voxcl::cli {

Image ContactSheet(const std::vector<const Image*>& cubes, std::size_t y, float white) {
  constexpr std::size_t kZoom = 2;
  constexpr float kBrightest = 255;
  const std::size_t side = cubes.front()->GetGrid().size[0];
  const std::size_t tile = kZoom * side;
  Grid grid{{cubes.size() * tile, 2 * tile, 1}};
  grid.dimension = 2;
  Image sheet({grid, PixelType::kUInt8});

  auto* pixel = sheet.Data<std::uint8_t>();
  for (std::size_t row = 0; row < grid.size[1]; ++row) {
    const std::size_t up = side - 1 - row % tile / kZoom;
    const std::size_t line = row < tile ? up * side + y : side / 2 * side + up;
    for (std::size_t column = 0; column < grid.size[0]; ++column) {
      const float value = cubes[column / tile]->Data<float>()[line * side + column % tile / kZoom];
      *pixel++ = static_cast<std::uint8_t>(
          std::lround(kBrightest * std::clamp(value / white, 0.0F, 1.0F)));
    }
  }
  return sheet;
}

}  // namespace voxcl::cli
