#pragma once

#include <voxcl/image.h>

#include <algorithm>
#include <optional>

#include "core/require.h"

namespace voxcl {

inline void RequireWithin(const Region& region, const Size3& size) {
  for (std::size_t axis = 0; axis < 3; ++axis) {
    Require(region.first[axis] < size[axis] && region.size[axis] >= 1 &&
                region.size[axis] <= size[axis] - region.first[axis],
            "the region of size {} at {} is empty, or not all within the image of size {}",
            region.size, region.first, size);
  }
}

/// With `margin` more voxels at both ends of each axis, as far as an image of `size` has them.
inline Region Widened(Region region, const Size3& margin, const Size3& size) {
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const std::size_t end =
        std::min(region.first[axis] + region.size[axis] + margin[axis], size[axis]);
    region.first[axis] -= std::min(region.first[axis], margin[axis]);
    region.size[axis] = end - region.first[axis];
  }
  return region;
}

/// Counted from the first voxel of `outer`.
inline Region RelativeTo(const Region& outer, Region region) {
  for (std::size_t axis = 0; axis < 3; ++axis) region.first[axis] -= outer.first[axis];
  return region;
}

inline std::optional<Region> Intersection(Region a, const Region& b) {
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const std::size_t end = std::min(a.first[axis] + a.size[axis], b.first[axis] + b.size[axis]);
    a.first[axis] = std::max(a.first[axis], b.first[axis]);
    if (end <= a.first[axis]) return std::nullopt;
    a.size[axis] = end - a.first[axis];
  }
  return a;
}

/// Up to `count` layers across `axis`, from the region's layer `first` on.
inline Region Layers(Region region, std::size_t axis, std::size_t first, std::size_t count) {
  region.first[axis] += first;
  region.size[axis] = std::min(count, region.size[axis] - first);
  return region;
}

/// Calls `visit` for the region's layers across `axis`, `count` at a time but at least one.
template <class Visit>
void InLayers(const Region& region, std::size_t axis, std::size_t count, const Visit& visit) {
  count = std::clamp<std::size_t>(count, 1, region.size[axis]);
  for (std::size_t first = 0; first < region.size[axis]; first += count)
    visit(Layers(region, axis, first, count));
}

/// The bytes of a region's pixels, without padding.
inline std::size_t PackedBytes(const ImageFormat& format, const Region& region) {
  return region.VoxelCount() * format.components * SizeOf(format.type);
}

}  // namespace voxcl
