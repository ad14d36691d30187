#pragma once

#include <vector>

#include "core/affine.h"
#include "core/runtime.h"

namespace voxcl {

/// How the backprojection kernel cuts up one volume. This only affects speed: the kernel checks
/// every shadow against the patch.
struct Tiling {
  std::size_t run;  ///< Voxels along y in a tile.
  /// The local memory in which a GPU group stages a tile's shadow.
  std::size_t patch_pitch = 0;
  std::size_t patch_rows = 0;
};

/// `matrices` take a voxel, counted from the volume's centre, to each view.
Tiling ChooseTiling(const Runtime& runtime, const std::vector<Matrix34>& matrices,
                    const Grid& volume);

}  // namespace voxcl
