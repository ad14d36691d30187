#include "resample/field_bounds.h"

#include "core/arithmetic.h"
#include "core/pixel_traits.h"
#include "core/regions.h"

namespace voxcl {
namespace {

constexpr std::size_t kBlock = 32;

// Some programs mark a missing vector by a huge one.
constexpr double kLongest = 1e15;

}  // namespace

FieldBounds::FieldBounds(const ImageSource& field) {
  const Grid& grid = field.GetGrid();
  for (std::size_t axis = 0; axis < 3; ++axis) blocks_[axis] = DivideUp(grid.size[axis], kBlock);
  bounds_.resize(blocks_[0] * blocks_[1] * blocks_[2]);
  InLayers(grid.Whole(), 2, 1,
           [&](const Region& slice) { Add(field.Read(slice), slice.first[2]); });
}

void FieldBounds::Add(const Image& slice, std::size_t z) {
  const Size3& size = slice.GetGrid().size;
  const std::size_t components = slice.Format().components;
  WithPixel(slice.Format().type, [&](auto pixel) {
    const auto* values = slice.Data<decltype(pixel)>();
    Eigen::Vector3d vector = Eigen::Vector3d::Zero();
    for (std::size_t y = 0; y < size[1]; ++y) {
      Eigen::AlignedBox3d* row = &bounds_[(z / kBlock * blocks_[1] + y / kBlock) * blocks_[0]];
      for (std::size_t x = 0; x < size[0]; ++x, values += components) {
        std::copy_n(values, components, vector.data());
        if (vector.lpNorm<1>() < kLongest) row[x / kBlock].extend(vector);
      }
    }
  });
}

Eigen::AlignedBox3d FieldBounds::Of(const Region& tile) const {
  const auto first = [&](std::size_t axis) { return tile.first[axis] / kBlock; };
  const auto end = [&](std::size_t axis) {
    return DivideUp(tile.first[axis] + tile.size[axis], kBlock);
  };
  Eigen::AlignedBox3d bounds;
  for (std::size_t z = first(2); z < end(2); ++z) {
    for (std::size_t y = first(1); y < end(1); ++y) {
      for (std::size_t x = first(0); x < end(0); ++x)
        bounds.extend(bounds_[(z * blocks_[1] + y) * blocks_[0] + x]);
    }
  }
  return bounds.isEmpty() ? Eigen::AlignedBox3d(Eigen::Vector3d::Zero()) : bounds;
}

}  // namespace voxcl
