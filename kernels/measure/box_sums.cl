// Weighted sums over a box of a frame. A group's work-items share out its columns and rows, however
// many there are, and merge their sums in a fixed order.
//
// DARK        whether a dark frame is subtracted
// THRESHOLD   whether a threshold is subtracted, and what is left below zero is dropped
// RELATIVE    whether a box's peak is needed, for a threshold that depends on it
// NARROW      whether the frame has fewer columns than a vector has lanes

#include "common/group.cl"
#include "common/pixel.cl"

#ifndef DARK
#define DARK 0
#define THRESHOLD 0
#define RELATIVE 0
#define NARROW 1
#endif

#define MAY_BE_BAD (!INTEGER_PIXEL || DARK)
#define HALF ((REAL)0.5f)

// A large box is summed in bands, which keeps each chain of additions short and so accurate.
#define BAND_ROWS (32 * GROUP_Y)

typedef JOIN(REAL, 2) real2;

// Positions count from an anchor pixel near the box, so they keep their precision in a large frame.
typedef struct {
  global const PIXEL* pixels;  // Both point to the start of the anchor's row.
  global const REAL* dark;
  long row_pitch;
  int width;
  int anchor_x;
  REAL background, threshold;
} Frame;

typedef struct {
  real2 low, high;
} Box;

// What a pixel weighs: its intensity above `level`, times the share of it that is in the box.
typedef struct {
  REAL level;
  bool squared;   // Of the positive part.
  bool windowed;  // By a Gaussian.
  real2 centre;
  REAL per_sigma;
} Weighting;

typedef struct {
  REAL weight, x, y;  // The sums of the weights, and of their products with the position.
  REAL peak;
  int has_bad_pixels;
} Moments;

// The same down a vector of columns.
typedef struct {
  realN weight, y, peak;
  intN is_bad;
} Columns;

#define SHARE_INSIDE(at, low, high) max(min((at) + HALF, high) - max((at) - HALF, low), (REAL)0)
#define GAUSSIAN(sigmas) exp(-HALF*(sigmas) * (sigmas))

INLINE Moments MergeMoments(Moments a, Moments b) {
  const Moments both = {a.weight + b.weight, a.x + b.x, a.y + b.y,
                        RELATIVE ? max(a.peak, b.peak) : 0,
                        MAY_BE_BAD ? a.has_bad_pixels | b.has_bad_pixels : 0};
  return both;
}

#if NARROW
#define LOAD_COLUMNS(type, row, x, width) LOAD_WITHIN(type, row, x, width)
#else
#define LOAD_COLUMNS(type, row, x, width) LOAD((row) + (x))
#endif

// Adds the pixels from (x, y), which have `share` of their area in the box.
INLINE void AddRow(Frame frame, int x, int y, realN row, realN share, Weighting weighting,
                   Columns* sums) {
  x += frame.anchor_x;
  realN value = ToReal(LOAD_COLUMNS(PIXEL, frame.pixels + y * frame.row_pitch, x, frame.width));
  if (DARK) value -= LOAD_COLUMNS(REAL, frame.dark + y * (long)frame.width, x, frame.width);
  value -= frame.background;
  const intN is_finite = MAY_BE_BAD ? CONVERT(int, fabs(value) < (REAL)INFINITY) : (intN)-1;
  sums->is_bad |= is_finite == 0;
  sums->peak = Pick(is_finite, max(sums->peak, value), sums->peak);
  if (THRESHOLD) value = max(value - frame.threshold, (REAL)0);
  value = Pick(is_finite, value - weighting.level, (realN)0);
  if (weighting.squared) value *= max(value, (REAL)0);
  if (weighting.windowed) share *= GAUSSIAN((y - weighting.centre.y) * weighting.per_sigma);
  const realN weight = value * share;
  sums->weight += weight;
  sums->y = fma(weight, row, sums->y);
}

// This work-item's part of the columns from `first_x`, in the rows from `top` to `bottom`.
INLINE Moments SumColumns(Frame frame, Box box, int first_x, int top, int bottom,
                          Weighting weighting) {
  // A vector that would overhang the frame moves left, and leaves out the columns that it gains.
  const int x = NARROW ? first_x : min(first_x, frame.width - frame.anchor_x - LANES);
  const realN column = CONVERT(REAL, x + LANE_NUMBERS);
  realN share = SHARE_INSIDE(column, max(box.low.x, first_x - HALF), box.high.x);
  const intN inside = CONVERT(int, share > 0);
  if (weighting.windowed) share *= GAUSSIAN((column - weighting.centre.x) * weighting.per_sigma);

  Columns sums = {(realN)0, (realN)0, (realN)-INFINITY, (intN)0};
#define ADD_CUT_ROW(at)                                                                     \
  AddRow(frame, x, at, (realN)(at), share* SHARE_INSIDE((REAL)(at), box.low.y, box.high.y), \
         weighting, &sums)
  if (GROUP_Y == 1) {
    // Only the outer rows can be cut.
    ADD_CUT_ROW(top);
    realN row = top + 1;
    for (int y = top + 1; y < bottom; ++y, row += 1)
      AddRow(frame, x, y, row, share, weighting, &sums);
    if (bottom > top) ADD_CUT_ROW(bottom);
  } else {
#pragma unroll 4
    for (int y = top + get_local_id(1); y <= bottom; y += GROUP_Y) ADD_CUT_ROW(y);
  }
  const realN x_moment = sums.weight * column, peak = Pick(inside, sums.peak, (realN)-INFINITY);
  const Moments moments = {SUM_LANES(sums.weight), SUM_LANES(x_moment), SUM_LANES(sums.y),
                           ACROSS_LANES(max, peak), ANY(sums.is_bad & inside)};
  return moments;
}

INLINE Moments SumBox(Frame frame, Box box, Weighting weighting, local Moments* shared) {
  // The first and the last pixel that the box touches.
  const real2 first = FLOOR(box.low + HALF), last = -FLOOR(HALF - box.high);
  const Moments none = {0, 0, 0, -INFINITY, 0};
  Moments moments = none;
  for (int top = first.y; top <= (int)last.y; top += BAND_ROWS) {
    const int bottom = min(top + BAND_ROWS - 1, (int)last.y);
    Moments band = none;
    for (int x = (int)first.x + get_local_id(0) * LANES; x <= (int)last.x; x += GROUP_X * LANES) {
      band = MergeMoments(band, SumColumns(frame, box, x, top, bottom, weighting));
    }
    moments = MergeMoments(moments, band);
  }
  MERGE_GROUP(moments, MergeMoments, shared);
  return moments;
}
