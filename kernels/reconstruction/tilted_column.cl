// Samples a voxel column whose shadow leans across the detector's columns. The less it leans, the
// cheaper the way.

// The most columns between the first and last lane for which three columns suffice, and for which
// windows beat gathering.
#define MOST_LEAN 0.9f
#define MOST_DRIFT 6

// The lanes drift by less than a column, so three columns hold them all. There is no branch.
INLINE float16 SampleLeaning(global const float* view, ViewLayout layout, float16 u, float16 v,
                             bool wide) {
  u = ClampToView(u, layout.first.x + 1, layout.last.x);
  const WindowRows at = FindRows(v, layout);
  const float nearest = RINT(u.s8);
  global const float* middle = view + (int)nearest * layout.pitch.x;
  float16 windows[3][4];
#pragma unroll
  for (int column = 0; column < 3; ++column) {
    LoadWindow(middle + (column - 1) * layout.pitch.x, at, wide, windows[column]);
  }
  const float16 offset = u - nearest;
  float16 rows[2];
#pragma unroll
  for (int row = 0; row < 2; ++row) {
    const float16 centre = Pick(windows[1], wide, at.rows + row);
    const float16 beside =
        offset < 0 ? Pick(windows[0], wide, at.rows + row) : Pick(windows[2], wide, at.rows + row);
    rows[row] = centre + fabs(offset) * (beside - centre);
  }
  return rows[0] + at.fraction * (rows[1] - rows[0]);
}

// The lanes drift across a few columns. Each column counts for a lane by its nearness.
INLINE float16 SampleDrifting(global const float* view, ViewLayout layout, float16 u, float16 v,
                              bool wide) {
  u = ClampToView(u, layout.first.x, layout.last.x);
  const WindowRows at = FindRows(v, layout);
  const int last = (int)FLOOR(LARGER(u.s0, u.sf)) + 1;
  float16 sum = 0;
  for (int column = (int)FLOOR(SMALLER(u.s0, u.sf)); column <= last; ++column) {
    float16 window[4];
    LoadWindow(view + column * layout.pitch.x, at, wide, window);
    sum += LARGER(1.0f - fabs(u - (float)column), 0.0f) * Interpolate(window, wide, at);
  }
  return sum;
}

// For a column that is in step with the rows and leans little, eight lanes stay within a pixel of
// eight consecutive rows of one detector column. These are those anchors, for LANES vectors.
typedef struct {
  float u[LANES];
  float v[LANES];     // Of the first lane.
  int offset[LANES];  // In the view, or NEAR_END.
} Anchors;

#define NEAR_END INT_MIN
#define ANCHORED_LANES 8

// Anchors beside the view move onto its border, where all three columns are zero.
INLINE void FindAnchors(ViewLayout layout, VoxelShadow middle, Anchors* anchors) {
  const float16 u = RINT(ClampToView(middle.u, layout.first.x + 1, layout.last.x));
  const float16 first_v = middle.v - (ANCHORED_LANES - 1) / 2.0f;
  const float16 v = RINT(ClampToView(first_v, layout.first.y, layout.last.y));
  const int16 row = convert_int16(v), offset = convert_int16(u) * layout.pitch.x + row;
  STORE(u, anchors->u);
  STORE(v, anchors->v);
  const int16 clear = (row > layout.first.y) & (row + ANCHORED_LANES <= layout.last.y);
  STORE(clear ? offset : (int16)NEAR_END, anchors->offset);
}

// `offset` is from -1 to 1.
INLINE float8 BetweenThree(float8 before, float8 middle, float8 after, float8 offset) {
  return middle + fabs(offset) * ((offset < 0 ? before : after) - middle);
}

INLINE float8 SampleAnchored(global const float* view, int pitch, const Anchors* anchors, int which,
                             float8 u, float8 v) {
  global const float* at = view + anchors->offset[which] - 1;
  float8 rows[3];
#pragma unroll
  for (int row = 0; row < 3; ++row, ++at) {
    rows[row] = BetweenThree(LoadEight(at - pitch), LoadEight(at), LoadEight(at + pitch),
                             u - anchors->u[which]);
  }
  return BetweenThree(rows[0], rows[1], rows[2],
                      v - convert_float8(LANE_NUMBERS.lo) - anchors->v[which]);
}

// Lanes are sampled in rising order of rows, and need no permute.
INLINE void AddLeaningInStep(global const float* view, ViewLayout layout, Matrix matrix,
                             float3 first, bool rising, int vectors, float16* sums) {
  const float16 lanes = convert_float16(LANE_NUMBERS);
  float16 y = first.y + (rising ? lanes : lanes.sfedcba9876543210);
  Anchors low, high;
  for (int vector = 0; vector < vectors; ++vector, y += LANES) {
    const int which = vector % LANES;
    if (which == 0) {
      const float16 ahead = lanes * LANES;
      FindAnchors(layout, ShadowOfVoxel(matrix, first.x, ahead + (y.s3 + y.s4) / 2, first.z), &low);
      FindAnchors(layout, ShadowOfVoxel(matrix, first.x, ahead + (y.sb + y.sc) / 2, first.z),
                  &high);
    }
    const VoxelShadow at = ShadowOfVoxel(matrix, first.x, y, first.z);
    float16 sample;
    if (low.offset[which] == NEAR_END || high.offset[which] == NEAR_END) {
      sample = SampleDrifting(view, layout, at.u, at.v, false);
    } else {
      sample.lo = SampleAnchored(view, layout.pitch.x, &low, which, at.u.lo, at.v.lo);
      sample.hi = SampleAnchored(view, layout.pitch.x, &high, which, at.u.hi, at.v.hi);
    }
    sample *= at.magnification * at.magnification;
    sums[vector] += rising ? sample : sample.sfedcba9876543210;
  }
}

// The rows from one voxel of a column to the next, at its two ends.
INLINE float2 RowSteps(Matrix matrix, float3 first, int vectors) {
  const float4 v = matrix.rows[1], w = matrix.rows[2];
  const float centre = AtCentreOfColumn(w, first.x, first.z);
  const float2 depth = centre + w.y * (first.y + (float2)(0, vectors * LANES));
  return (v.y * centre - AtCentreOfColumn(v, first.x, first.z) * w.y) / (depth * depth);
}

#define ADD_SAMPLES(sample)                                            \
  for (int vector = 0; vector < vectors; ++vector, y += LANES) {       \
    const VoxelShadow at = ShadowOfVoxel(matrix, first.x, y, first.z); \
    sums[vector] += at.magnification * at.magnification * (sample);    \
  }

INLINE void AddTilted(global const float* view, ViewLayout layout, Matrix matrix, float3 first,
                      float2 span, int vectors, float16* sums) {
  if (!HAVE_AVX512 && span.x < (LANES - 1) * MOST_OFF_STEP) {
    const float2 steps = RowSteps(matrix, first, vectors), off = fabs(fabs(steps) - 1);
    if (off.x < MOST_OFF_STEP && off.y < MOST_OFF_STEP)
      return AddLeaningInStep(view, layout, matrix, first, steps.x > 0, vectors, sums);
  }
  float16 y = first.y + convert_float16(LANE_NUMBERS);
  if (!(span.x <= MOST_DRIFT && span.y <= WIDE_SPAN)) {
    ADD_SAMPLES(SampleView(view, layout, at.u, at.v))
  } else if (span.x <= MOST_LEAN && span.y <= NARROW_SPAN) {
    ADD_SAMPLES(SampleLeaning(view, layout, at.u, at.v, false))
  } else if (span.x <= MOST_LEAN) {
    ADD_SAMPLES(SampleLeaning(view, layout, at.u, at.v, true))
  } else if (span.y <= NARROW_SPAN) {
    ADD_SAMPLES(SampleDrifting(view, layout, at.u, at.v, false))
  } else {
    ADD_SAMPLES(SampleDrifting(view, layout, at.u, at.v, true))
  }
}
