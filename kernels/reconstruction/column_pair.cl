// Samples between two neighbouring detector columns, for lanes that are evenly spaced along them.
// The closer that step is to one row, the cheaper the way.

#include "reconstruction/row_window.cl"

typedef struct {
  global const float* left;
  global const float* right;
  float left_weight;
  float right_weight;
} ColumnPair;

INLINE float8 EightRows(ColumnPair pair, int first) {
  return pair.left_weight * LoadEight(pair.left + first) +
         pair.right_weight * LoadEight(pair.right + first);
}

INLINE float16 SampleWindow(ColumnPair pair, ViewLayout layout, float16 v, bool wide) {
  const WindowRows at = FindRows(v, layout);
  float16 window[4];
#pragma unroll
  for (int part = 0; part < (wide ? 4 : 2); ++part) {
    const int row = PartStart(at, wide, part);
    window[part] =
        pair.left_weight * LOAD(pair.left + row) + pair.right_weight * LOAD(pair.right + row);
  }
  return Interpolate(window, wide, at);
}

#if IN_HALVES
// The most rows from one lane to the next for which eight lanes stay within eight rows.
#define MOST_DENSE_STEP 0.99f

// Such lanes need one permute for each of their two rows.
INLINE float8 SampleDense(ColumnPair pair, float8 v) {
  const float8 whole = FLOOR(v);
  const int8 rows = convert_int8(whole);
  const int start = min(rows.s0, rows.s7);
  const float8 lower = PickOfEight(EightRows(pair, start), rows - start);
  const float8 upper = PickOfEight(EightRows(pair, start + 1), rows - start);
  return lower + (v - whole) * (upper - lower);
}
#endif

// Voxels of about the detector's resolution are this close to one row apart. Eight of them then
// drift by less than a row from eight consecutive rows, and need no permute.
#define MOST_OFF_STEP 0.142f

// Fixed-point rows leave the vector units to the pixels. `row` has 32 bits of fraction, and `drift`
// 30: it is each lane's distance from the middle of its three rows, when `row` is whole.
INLINE float8 EightInStep(ColumnPair pair, long row, int8 drift) {
  const int start = row >> 32;
  const int8 offset = drift + (int)((uint)row >> 2);
  const float8 middle = EightRows(pair, start + 1);
  const float8 beside = offset < 0 ? EightRows(pair, start) : EightRows(pair, start + 2);
  return middle + fabs(convert_float8(offset) * 0x1p-30f) * (beside - middle);
}

// Lanes are sampled in rising order of rows. Near the view's ends they need clamping, so a window.
INLINE void AddInStep(ColumnPair pair, ViewLayout layout, float first, float step, int vectors,
                      float16* sums) {
  const float16 lanes = convert_float16(LANE_NUMBERS);
  const float8 off = lanes.lo * (fabs(step) - 1);
  const float least = SMALLER(off.s7, 0.0f);
  const int8 drift = convert_int8((off - least - 1) * 0x1p30f);
  const float lowest = first + SMALLER((LANES - 1) * step, 0.0f) + least;
  const long eight = fabs(step) * (8 * 0x1p32f), sixteen = step * (16 * 0x1p32f);
  long row = SMALLER(LARGER(lowest, -0x1p30f), 0x1p30f) * 0x1p32f;
  for (int vector = 0; vector < vectors; ++vector, row += sixteen) {
    if (row >> 32 < layout.first.y || (row + eight) >> 32 >= layout.last.y - 8) {
      sums[vector] += SampleWindow(pair, layout, first + (lanes + vector * LANES) * step, false);
      continue;
    }
    const float16 rising =
        (float16)(EightInStep(pair, row, drift), EightInStep(pair, row + eight, drift));
    sums[vector] += step > 0 ? rising : rising.sfedcba9876543210;
  }
}
