#pragma once

#include "registration/pair_matcher.h"

namespace voxcl {

/// How many tallies a work-item keeps for a step of a linear map.
inline constexpr std::size_t kLinearTallies = 4;

/// The finest level that FindLinear uses for a registration of this kind.
double LinearLevel(const GridPair& grids, TransformKind kind);

/// The finest level of that and, before a deformation, of the search for large motion.
double RoughLevel(const GridPair& grids, TransformKind kind);

struct LinearResult {
  Eigen::Affine3d map;  ///< From fixed to moving points.
  Worth worth;          ///< Unsigned if much of the images' contrast is reversed.
};

/// Without an initial transform in `options`, a search offers other starts beside `start`. With an
/// initial field, the map stays at `start`.
LinearResult FindLinear(PairMatcher& matcher, const ImagePair& images,
                        const RegistrationOptions& options, const Eigen::Affine3d& start);

}  // namespace voxcl
