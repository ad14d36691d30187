// The centroid in each search box of each frame. A group takes SPOT_RUN boxes in turn.
//
// WINDOW   whether a Gaussian window weighs the pixels
// ITERATE  whether there is more than one pass

#include "measure/box_sums.cl"

#ifndef WINDOW
#define WINDOW 0
#define ITERATE 1
#define SPOT_RUN 1
#endif

typedef JOIN(REAL, 4) real4;

// A window is cut off at this many sigmas, as Source Extractor's is.
#define WINDOW_REACH 4
// Source Extractor doubles each step, which never settles on a spot much narrower than the window.
// Any gain under 2 settles, and at the same place.
#define WINDOW_GAIN ((REAL)1.5f)
#define MOST_WINDOW_STEPS 250
#define SETTLED_SIGMAS ((REAL)(sizeof(REAL) > sizeof(float) ? 1e-9f : 1e-5f))
#define ROUNDING ((REAL)(sizeof(REAL) > sizeof(float) ? 0x1p-50f : 0x1p-21f))
// A window stays with a spot at its start, unless the box has one this many times brighter.
#define FAR_BRIGHTER 10

// SpotStatus in include/voxcl/centroid.h. The host knows which boxes the image cuts.
enum { kOk, kClipped, kBadPixels, kEmpty, kOffImage, kLost };

// src/measure/spot_kernel.cpp writes these two as lists of numbers.
typedef struct {
  Box box;  // The first, within the image.
  real2 reference;
  REAL sigma, unused;
} Search;

typedef struct {
  REAL half_width, multiplier;
  REAL background, threshold, relative_threshold;
} Settings;

INLINE Box Around(real2 centre, REAL half_width, Box limits) {
  const Box box = {max(centre - half_width, limits.low), min(centre + half_width, limits.high)};
  return box;
}

// Dividing only what the nearest whole number leaves over makes a lone pixel's position exact.
INLINE real2 Centroid(Moments moments) {
  const REAL per_weight = 1 / moments.weight;
  const real2 sums = (real2)(moments.x, moments.y), whole = RINT(sums * per_weight);
  return whole + (sums - fma(whole, (real2)moments.weight, (real2)0)) * per_weight;
}

// Negative pixels can put a centroid anywhere. A cut pixel can put it half a pixel outside.
INLINE int Judge(Moments moments, Box box) {
  if (!(moments.weight > 0)) return moments.has_bad_pixels ? kLost : kEmpty;
  const real2 centroid = Centroid(moments), low = box.low - HALF, high = box.high + HALF;
  const bool inside =
      centroid.x >= low.x && centroid.x <= high.x && centroid.y >= low.y && centroid.y <= high.y;
  return inside && moments.weight < (REAL)INFINITY ? kOk : kLost;
}

INLINE Moments SumWindow(Frame frame, Box box, real2 centre, REAL sigma, REAL level,
                         local Moments* shared) {
  const Weighting window = {level, false, true, centre, 1 / sigma};
  return SumBox(frame, Around(centre, WINDOW_REACH * sigma, box), window, shared);
}

// A window only finds a spot within its reach. So it starts at the box's bright part instead of
// `centre` if there is next to nothing there. Both are judged above the box's mean.
INLINE real2 WindowStart(Frame frame, Box box, real2 centre, REAL sigma, REAL flux,
                         local Moments* shared) {
  const real2 size = box.high - box.low;
  const Weighting bright = {flux / (size.x * size.y), true};
  const Moments moments = SumBox(frame, box, bright, shared);
  const real2 other = Judge(moments, box) == kOk ? Centroid(moments) : centre;
  const REAL here = SumWindow(frame, box, centre, sigma, bright.level, shared).weight;
  const REAL there = SumWindow(frame, box, other, sigma, bright.level, shared).weight;
  return here > 0 && here * FAR_BRIGHTER > there ? centre : other;
}

// Moves a window from `position` until it is centred on the centroid of what it weighs, and returns
// its sums. If it never is, they give no centroid.
INLINE Moments Settle(Frame frame, Box box, REAL sigma, real2 position, local Moments* shared) {
  Moments moments;
  bool goes_on = true;
  for (int steps = 0; goes_on; ++steps) {
    moments = SumWindow(frame, box, position, sigma, 0, shared);
    if (steps == MOST_WINDOW_STEPS) moments.x = NAN;
    const real2 centroid = Centroid(moments), step = centroid - position;
    const REAL noise = ROUNDING * (fabs(centroid.x) + fabs(centroid.y));
    position += WINDOW_GAIN * step;
    goes_on = Judge(moments, box) == kOk &&
              max(fabs(step.x), fabs(step.y)) > SETTLED_SIGMAS * sigma + noise;
  }
  return moments;
}

typedef struct {
  Box box;
  Moments moments;
  REAL flux;
} Pass;

INLINE Pass SumPass(Frame frame, Box box, real2 centre, REAL sigma, Settings settings,
                    local Moments* shared) {
  const Weighting plain = {0};
  if (RELATIVE) {
    const REAL peak = SumBox(frame, box, plain, shared).peak;
    frame.threshold = max(settings.threshold, settings.relative_threshold * peak);
  }
  const Moments moments = SumBox(frame, box, plain, shared);
  Pass pass = {box, moments, moments.weight};
#if WINDOW
  centre = WindowStart(frame, box, centre, sigma, pass.flux, shared);
  pass.moments = Settle(frame, box, sigma, centre, shared);
  pass.moments.has_bad_pixels = moments.has_bad_pixels;
#endif
  return pass;
}

// Returns the last pass, or the first that has no centroid.
INLINE Pass Iterate(Frame frame, Search search, Settings settings, int passes,
                    local Moments* shared) {
  Pass pass = {search.box};
  real2 centre = search.reference;
  REAL half_width = settings.half_width;
  for (int done = 1;; ++done) {
    const int had_bad_pixels = pass.moments.has_bad_pixels;
    pass = SumPass(frame, pass.box, centre, search.sigma, settings, shared);
    pass.moments.has_bad_pixels |= had_bad_pixels;
    if (!ITERATE || done == passes || Judge(pass.moments, pass.box) != kOk) return pass;
    centre = Centroid(pass.moments);
    half_width *= settings.multiplier;
    pass.box = Around(centre, max(half_width, HALF), search.box);
  }
}

// Writes each spot's position, flux and status.
WITH_GROUP_SHAPE kernel void FindCentroids(global const PIXEL* restrict frames, Layout layout,
                                           global const REAL* restrict dark,
                                           global const int2* restrict anchors,
                                           global const Search* restrict searches, long count,
                                           Settings settings, int passes, long first_frame,
                                           global real4* restrict spots) {
  local Moments shared[GROUP_ITEMS];
  const long first = get_group_id(0) * SPOT_RUN;
  const int run = SPOT_RUN == 1 ? 1 : min(count - first, (long)SPOT_RUN);
  Pass last[SPOT_RUN];
  for (int at = 0; at < run; ++at) {
    const int2 anchor = anchors[first + at];
    const Frame frame = {frames + RowStart(layout, anchor.y, first_frame + get_group_id(2)),
                         dark + (DARK ? anchor.y * (long)layout.size.x : 0),
                         layout.row_pitch,
                         layout.size.x,
                         anchor.x,
                         settings.background,
                         settings.threshold};
    last[at] = Iterate(frame, searches[first + at], settings, passes, shared);
  }
  if (OWN_ITEM != 0) return;
  // In a loop of their own, a CPU overlaps the divisions.
  for (int at = 0; at < run; ++at) {
    const Moments moments = last[at].moments;
    const int status = max(Judge(moments, last[at].box), moments.has_bad_pixels ? kBadPixels : kOk);
    spots[get_group_id(2) * count + first + at] = (real4)(Centroid(moments), last[at].flux, status);
  }
}
