#pragma once

#include "registration/pair_matcher.h"

namespace voxcl {

/// Climbs the similarity from `start` on the matcher's level, by rigid or affine changes, until a
/// step moves the image by less than `tolerance` of a voxel.
Eigen::Affine3d Align(PairMatcher& matcher, Eigen::Affine3d start, TransformKind kind,
                      double tolerance);

}  // namespace voxcl
