// The median of the window around each voxel. Beyond the image the nearest voxel repeats, as in
// ITK. For a window in one slice, the host swaps the sizes and pitches of y and z.
//
// RADIUS_X, RADIUS_Y, RADIUS_Z  of the window

#include "common/keys.cl"
#include "common/layout.cl"

#ifndef RADIUS_X
#define RADIUS_X 1
#define RADIUS_Y 1
#define RADIUS_Z 1
#define SLOT 16
#define RUN 8
#endif

#define WIDTH (2 * RADIUS_X + 1)
#define HEIGHT (2 * RADIUS_Y + 1)
#define RANK (WIDTH * HEIGHT * (2 * RADIUS_Z + 1) / 2)

INLINE global const STORED* RowNear(global const STORED* image, Layout layout, int y, int z) {
  return image + RowStart(layout, clamp(y, 0, layout.size.y - 1), clamp(z, 0, layout.size.z - 1));
}

// What the windows of the lanes from `x` on see of a row, for vectors that would overhang it.
INLINE void CopyPadded(global const STORED* row, int x, int width, STORED* padded) {
#pragma unroll 1
  for (int at = 0; at < LANES + 2 * RADIUS_X; ++at)
    padded[at] = row[clamp(x + at - RADIUS_X, 0, width - 1)];
}

#if WANTED(MedianByNetwork)
#include "measure/median_network.cl"
#endif

#if WANTED(MedianBySearch)
#include "measure/median_search.cl"
#endif
