// The median of a small window, by a sorting network that lives in registers.
//
// A window is 2 * RADIUS_Z + 1 planes. A work-item walks along z and sorts each plane once. Two
// neighbouring windows share all but one plane each, so the shared planes are merged once, and each
// median is picked from that list and one more plane. The networks are Batcher's, on lists padded
// to powers of two with KEY_MAX. The compiler drops the comparisons with padding, and the unused
// ones.
//
// SLOT  the power of two that a plane is padded to
// RUN   the outputs of a work-item, an even number

#define PLANE (WIDTH * HEIGHT)
#define SHARED_PLANES (2 * RADIUS_Z)
#define UNROLLED _Pragma("unroll")

// One round of merging neighbouring sorted runs: it orders keys that are `gap` apart.
#define COMPARE(list, length, run, gap)                           \
  if ((gap) > 0) {                                                \
    UNROLLED for (int at = 0; at + (gap) < (length); ++at) {      \
      const int other = at + (gap);                               \
      const bool leads = ((at & (gap)) == 0) == ((gap) == (run)); \
      if (!leads || (at ^ other) >= 2 * (run)) continue;          \
      const keyN lower = min((list)[at], (list)[other]);          \
      (list)[other] = max((list)[at], (list)[other]);             \
      (list)[at] = lower;                                         \
    }                                                             \
  }

// The rounds are written out, since compilers give up on unrolling a deep nest of loops.
#define MERGE(list, length, sorted, run)       \
  if ((run) >= (sorted) && (run) < (length)) { \
    COMPARE(list, length, run, run);           \
    COMPARE(list, length, run, (run) / 2);     \
    COMPARE(list, length, run, (run) / 4);     \
    COMPARE(list, length, run, (run) / 8);     \
    COMPARE(list, length, run, (run) / 16);    \
    COMPARE(list, length, run, (run) / 32);    \
    COMPARE(list, length, run, (run) / 64);    \
  }

// Sorts a list of up to 128 keys, whose runs of length `sorted` are in order already.
#define MERGE_RUNS(list, length, sorted) \
  MERGE(list, length, sorted, 1);        \
  MERGE(list, length, sorted, 2);        \
  MERGE(list, length, sorted, 4);        \
  MERGE(list, length, sorted, 8);        \
  MERGE(list, length, sorted, 16);       \
  MERGE(list, length, sorted, 32);       \
  MERGE(list, length, sorted, 64)

typedef struct {
  keyN keys[PLANE];
} Plane;

INLINE Plane SortedPlane(global const STORED* image, Layout layout, int x, int y, int z) {
  Plane plane;
  UNROLLED
  for (int row = 0; row < HEIGHT; ++row) {
    global const STORED* from = RowNear(image, layout, y + row - RADIUS_Y, z);
    if (LANES == 1 || (x >= RADIUS_X && x + LANES + RADIUS_X <= layout.size.x)) {
      UNROLLED
      for (int at = 0; at < WIDTH; ++at) {
        const int column = x + at - RADIUS_X;
        plane.keys[row * WIDTH + at] =
            ToKey(LOAD(from + (LANES == 1 ? clamp(column, 0, layout.size.x - 1) : column)));
      }
    } else {
      STORED padded[LANES + 2 * RADIUS_X];
      CopyPadded(from, x, layout.size.x, padded);
      UNROLLED
      for (int at = 0; at < WIDTH; ++at) plane.keys[row * WIDTH + at] = ToKey(LOAD(padded + at));
    }
  }
  MERGE_RUNS(plane.keys, PLANE, 1);
  return plane;
}

// However the lower half of the window is split between the two lists, its highest key is at least
// the median. For the right split it is the median.
INLINE keyN MedianOf(const keyN* shared, Plane plane) {
  if (RADIUS_Z == 0) return plane.keys[RANK];
  keyN median = shared[RANK];
  UNROLLED
  for (int at = 0; at < PLANE; ++at)
    median = min(median, max(plane.keys[at], shared[RANK - 1 - at]));
  return median;
}

kernel void MedianByNetwork(global const STORED* restrict input, Layout from,
                            global STORED* restrict output, Layout to, int first_y, int first_z) {
  const int x = get_global_id(0) * LANES, y = first_y + get_global_id(1);
  const int first = first_z + get_global_id(2) * RUN;
  const int end = min(first + RUN, to.size.z);
  if (x >= to.size.x || y >= to.size.y) return;

  // The planes from z - RADIUS_Z to z + RADIUS_Z + 1. The first rounds only fill them.
  Plane planes[SHARED_PLANES + 2];
#pragma unroll 1
  for (int z = first - SHARED_PLANES; z < end; z += 2) {
    UNROLLED
    for (int at = 0; at < SHARED_PLANES; ++at) planes[at] = planes[at + 2];
    planes[SHARED_PLANES] = SortedPlane(input, from, x, y, z + RADIUS_Z);
    planes[SHARED_PLANES + 1] = SortedPlane(input, from, x, y, z + RADIUS_Z + 1);
    if (z < first) continue;

    keyN shared[SHARED_PLANES * SLOT + 1];
    UNROLLED
    for (int at = 0; at < SHARED_PLANES * SLOT; ++at) {
      shared[at] = at % SLOT < PLANE ? planes[1 + at / SLOT].keys[at % SLOT] : (keyN)KEY_MAX;
    }
    MERGE_RUNS(shared, SHARED_PLANES * SLOT, SLOT);
    UNROLLED
    for (int next = 0; next < 2; ++next) {
      const storedN median = FromKey(MedianOf(shared, planes[next * (SHARED_PLANES + 1)]));
      if (z + next < end)
        STORE_UP_TO(STORED, median, output + RowStart(to, y, z + next) + x, to.size.x - x);
    }
  }
}
