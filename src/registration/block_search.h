#pragma once

#include "registration/pair_matcher.h"
#include "registration/working_field.h"

namespace voxcl {

/// The level for SearchBlocks. It keeps the search's memory below that of the finest level.
double BlockLevel(const GridPair& grids);

/// What SearchBlocks takes on that level, beside its matcher.
Demand SearchDemand(const GridPair& grids);

/// A rough field, ahead of the matcher's linear map, from trying every shift of every small block
/// on the matcher's level. Its metric must be MIND. Unlike a pyramid, this does not let a large
/// organ drag a thin wall along.
WorkingField SearchBlocks(PairMatcher& matcher);

}  // namespace voxcl
