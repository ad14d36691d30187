#pragma once

#include <voxcl/voxcl.h>

#include <vector>

namespace voxcl::test {

/// Plain FDK of line integrals in double precision: a direct convolution, and one voxel at a time.
std::vector<double> ReferenceFdk(const ImageView& projections, const ScanGeometry& geometry,
                                 const Grid& volume);

}  // namespace voxcl::test
