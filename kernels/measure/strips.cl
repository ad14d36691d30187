// Walks the selected voxels in memory order. Rows are cut into strips. The GROUP_X work-items of a
// team read a strip together, DEPTH vectors each, so a GPU has many neighbouring loads in flight.
// Each team takes `run` strips that follow one another. On a CPU a team is one work-item.
//
// DEPTH       the vectors that a work-item loads at once
// AHEAD       how many strips ahead PTX asks for the row, or 0
// MASK        the integer type that the mask is read as
// MASK_BITS   those of its bits that make it non-zero, or 0 if there is no mask

#include "common/group.cl"
#include "common/keys.cl"

#ifndef DEPTH
#define DEPTH 16
#define DIGITS 0
#define MASK char
#define MASK_BITS 0
#endif

#define STRIDE (GROUP_X * LANES)
#define STRIP (DEPTH * STRIDE)
#define FOR_DEPTH _Pragma("unroll") for (int at = 0; at < DEPTH; ++at)

// In values.
typedef struct {
  long first;
  long row_pitch;
  long slice_pitch;
} Pitches;

typedef struct {
  long width;
  long height;
  long row_strips;
  long strips;
  long run;
  Pitches image;
  Pitches mask;
} Walk;

// Where a strip starts.
typedef struct {
  long x, y, z;
} Place;

INLINE long GroupsFirstStrip(Walk walk) { return get_group_id(0) * GROUP_Y * walk.run; }

INLINE Place PlaceOf(Walk walk, long strip) {
  const long row = strip / walk.row_strips, z = row / walk.height;
  const Place place = {(strip - row * walk.row_strips) * STRIP, row - z * walk.height, z};
  return place;
}

INLINE Place Next(Walk walk, Place place) {
  place.x += STRIP;
  if (place.x < walk.width) return place;
  place.x = 0;
  if (++place.y < walk.height) return place;
  place.y = 0;
  ++place.z;
  return place;
}

INLINE long Offset(Pitches pitches, Place place) {
  return pitches.first + place.z * pitches.slice_pitch + place.y * pitches.row_pitch + place.x;
}

INLINE int Length(Walk walk, Place place) { return min(walk.width - place.x, (long)STRIP); }

// Where in a strip this work-item's vector number `at` starts.
INLINE int Column(int at) { return at * STRIDE + get_local_id(0) * LANES; }

// Runs a statement with `place` set, and `strip` counted from the group's first.
#define FOR_OWN_STRIPS(walk)                                                          \
  Place place = PlaceOf(walk, GroupsFirstStrip(walk) + get_local_id(1) * (walk).run); \
  for (int strip = get_local_id(1) * (walk).run,                                      \
           end = min(strip + (walk).run, (walk).strips - GroupsFirstStrip(walk));     \
       strip < end; ++strip, place = Next(walk, place))

// A work-item's share of a strip.
typedef struct {
  keyN keys[DEPTH];
  keyN selected[DEPTH];  // Conditions.
} Share;

// Otherwise nothing is in flight while a team computes.
INLINE void Prefetch(global const STORED* strip, long rest_of_row) {
#if AHEAD
  const int line_values = 128 / sizeof(STORED), x = get_local_id(0) * line_values;
  if (x < STRIP && AHEAD * STRIP + x < rest_of_row) {
    __asm__ volatile("prefetch.global.L2 [%0];" ::"l"(strip + AHEAD * STRIP + x));
  }
#endif
}

// Returns whether all of the strip is selected. If so, `selected` is not set.
INLINE bool LoadShare(global const STORED* image, global const MASK* mask, Walk walk, Place place,
                      Share* share) {
  image += Offset(walk.image, place);
  mask += MASK_BITS ? Offset(walk.mask, place) : 0;
  const int length = Length(walk, place);
  if (length == STRIP) {
    FOR_DEPTH share->keys[at] = ToKey(LOAD(image + Column(at)));
    Prefetch(image, walk.width - place.x);
    if (!MASK_BITS) return true;
    FOR_DEPTH share->selected[at] =
        CONVERT(KEY, (LOAD(mask + Column(at)) & (MASK)MASK_BITS) != (MASK)0);
    return false;
  }
  UNROLL_ON_GPU
  for (int at = 0; at < DEPTH; ++at) {
    // A GPU would rather load the last value again than branch between loads.
    const int x = LANES == 1 ? min(Column(at), length - 1) : Column(at);
    share->selected[at] = CONVERT(KEY, Column(at) + LANE_NUMBERS < length);
    share->keys[at] = 0;
    if (x >= length) continue;
    share->keys[at] = ToKey(LOAD_WITHIN(STORED, image, x, length));
    if (MASK_BITS) {
      share->selected[at] &=
          CONVERT(KEY, (LOAD_WITHIN(MASK, mask, x, length) & (MASK)MASK_BITS) != (MASK)0);
    }
  }
  return false;
}
