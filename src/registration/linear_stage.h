#pragma once

#include "registration/pair_matcher.h"

namespace voxcl {

/// The finest level that FindLinear uses for a registration of this kind.
double LinearLevel(const ImagePair& images, TransformKind kind);

/// The rigid or affine map from fixed to moving points. Without an initial transform in
/// `options`, a search offers other starts beside `start`.
Eigen::Affine3d FindLinear(PairMatcher& matcher, const ImagePair& images,
                           const RegistrationOptions& options, const Eigen::Affine3d& start);

}  // namespace voxcl
