#pragma once

#include <voxcl/image_stream.h>

#include <vector>

#include "core/affine.h"

namespace voxcl {

/// The least and greatest displacements in each block of a field, from one pass on the host.
class FieldBounds {
 public:
  explicit FieldBounds(const ImageSource& field);

  /// Holds every displacement of `tile` that can lead into an image.
  [[nodiscard]] Eigen::AlignedBox3d Of(const Region& tile) const;

 private:
  void Add(const Image& slice, std::size_t z);

  Size3 blocks_{};
  std::vector<Eigen::AlignedBox3d> bounds_;
};

}  // namespace voxcl
