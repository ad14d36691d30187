// Shares an image out among the work-items of a kernel that visits each voxel once. A work-item
// takes SWEEP_ROWS rows of SWEEP_X voxels in one slice, LANES voxels at a time.

#include "common/lanes.cl"
#include "common/layout.cl"

#ifndef SWEEP_X
#define SWEEP_X LANES
#define SWEEP_ROWS 1
#endif

// Runs a statement with x, y and z set. The last vector of a row may overhang it.
#define FOR_OWN_VOXELS(size)                                                                \
  for (int z = get_global_id(2), y = get_global_id(1) * SWEEP_ROWS,                         \
           end_y = min(y + SWEEP_ROWS, (size).y);                                           \
       y < end_y; ++y)                                                                      \
    for (int x = get_global_id(0) * SWEEP_X, end_x = min(x + SWEEP_X, (size).x); x < end_x; \
         x += LANES)
