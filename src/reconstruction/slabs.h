#pragma once

#include <voxcl/fdk.h>

#include <vector>

#include "reconstruction/fdk_plan.h"

namespace voxcl {

/// Reconstructs `part` of the plan's volume in slabs that fit. Each device takes the next one as it
/// becomes free.
FdkReport ReconstructInSlabs(const std::vector<Device>& devices, const FdkPlan& plan,
                             const ImageSource& projections, const ImageTarget& volume,
                             const Region& part);

}  // namespace voxcl
