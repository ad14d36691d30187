#pragma once

#include <vector>

#include "registration/pair_matcher.h"

namespace voxcl {

/// Tries every shift of one image across the other, under a few turns, on a very coarse level.
/// Returns the most promising poses by intensities, and by edges. This changes the matcher's level.
std::vector<Eigen::Affine3d> SearchPoses(PairMatcher& matcher, const ImagePair& images);

}  // namespace voxcl
