// Backprojection for CPUs.
//
// A work-item owns COLUMNS x LAYERS columns of RUN voxels along y, whose shadows overlap and so
// stay in cache. The lanes of a vector run along such a column. Views are stored by columns, so
// LANES voxels read one short window of a few detector columns.

#include "reconstruction/column_pair.cl"

#define VECTORS (RUN / LANES)

// The most columns between the first and last lane for which three columns suffice, and for which
// windows beat gathering.
#define MOST_LEAN 0.9f
#define MOST_DRIFT 6

// All lanes lie between the same two columns, which are blended before any rows are picked.
INLINE void AddUpright(global const float* view, ViewLayout layout, ColumnShadow shadow, bool wide,
                       int vectors, float16 sums[VECTORS]) {
  if (!(shadow.u >= layout.first.x && shadow.u < layout.last.x)) return;
  const float column = FLOOR(shadow.u), step = shadow.v_step;
  global const float* left = view + (int)column * layout.pitch.x;
  const float right_weight = shadow.weight * (shadow.u - column);
  const ColumnPair pair = {left, left + layout.pitch.x, shadow.weight - right_weight, right_weight};

  if (!HAVE_AVX512 && !wide && fabs(fabs(step) - 1) < MOST_OFF_STEP)
    return AddInStep(pair, layout, shadow.first_v, step, vectors, sums);
  float16 y = convert_float16(LANE_NUMBERS);
#if IN_HALVES
  if (!wide && fabs(step) < MOST_DENSE_STEP) {
    for (int vector = 0; vector < vectors; ++vector, y += LANES) {
      const float16 v = ClampToView(shadow.first_v + y * step, layout.first.y, layout.last.y);
      sums[vector] += (float16)(SampleDense(pair, v.lo), SampleDense(pair, v.hi));
    }
    return;
  }
#endif
  for (int vector = 0; vector < vectors; ++vector, y += LANES)
    sums[vector] += SampleWindow(pair, layout, shadow.first_v + y * step, wide);
}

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

// A bound on the pixels along u and v between the first and last lane of any vector of a tile.
// It is infinite if lanes past the volume's end reach the source.
INLINE float2 LaneSpan(Matrix matrix, float3 first, int columns, int vectors) {
  const float4 u = matrix.rows[0], v = matrix.rows[1], w = matrix.rows[2];
  float2 slope = 0.0f;
  float depth = INFINITY;
  for (int side = 0; side < 2; ++side) {
    const float x = first.x + side * (columns - 1), centre = AtCentreOfColumn(w, x, first.z);
    const float2 position =
        (float2)(AtCentreOfColumn(u, x, first.z), AtCentreOfColumn(v, x, first.z));
    const float2 here = fabs((float2)(u.y, v.y) * centre - position * w.y);
    slope = LARGER(here, slope);
    depth = SMALLER(centre, depth);
  }
  depth += w.y * (w.y > 0 ? first.y : first.y + vectors * LANES);
  return depth > 0 ? slope * ((LANES - 1) / (depth * depth)) : (float2)INFINITY;
}

#define ADD_SAMPLES(sample)                                            \
  for (int vector = 0; vector < vectors; ++vector, y += LANES) {       \
    const VoxelShadow at = ShadowOfVoxel(matrix, first.x, y, first.z); \
    sums[vector] += at.magnification * at.magnification * (sample);    \
  }

INLINE void AddTilted(global const float* view, ViewLayout layout, Matrix matrix, float3 first,
                      float2 span, int vectors, float16 sums[VECTORS]) {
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

INLINE void AddView(global const float* view, ViewLayout layout, Matrix matrix, float3 first,
                    int columns, int vectors, float16 sums[COLUMNS][VECTORS]) {
  const float2 span = LaneSpan(matrix, first, columns, vectors);
  for (int column = 0; column < columns; ++column, first.x += 1) {
    const ColumnShadow shadow = ShadowOfColumn(matrix, first.x, first.y, first.z);
    if (UPRIGHT && span.y <= NARROW_SPAN) {
      AddUpright(view, layout, shadow, false, vectors, sums[column]);
    } else if (UPRIGHT && span.y <= WIDE_SPAN) {
      AddUpright(view, layout, shadow, true, vectors, sums[column]);
    } else {
      AddTilted(view, layout, matrix, first, span, vectors, sums[column]);
    }
  }
}

kernel void Backproject(global const float* restrict views, ViewLayout layout,
                        global const Matrix* restrict matrices, int first_view, int view_count,
                        global float* restrict volume, Layout extent, int first_y, int first_z) {
  const int3 size = extent.size.xyz;
  const int3 tile = (int3)(get_global_id(0) * COLUMNS, first_y + get_global_id(2) * RUN,
                           first_z + get_global_id(1) * LAYERS);
  if (tile.x >= size.x || tile.z >= size.z) return;
  const int columns = min(COLUMNS, size.x - tile.x), run = min(RUN, size.y - tile.y);
  const int layers = min(LAYERS, size.z - tile.z);

  float16 sums[LAYERS][COLUMNS][VECTORS] = {{{0}}};
  for (int view = 0; view < view_count; ++view) {
    for (int z = 0; z < layers; ++z) {
      AddView(VIEW_AT(views, layout, view), layout, matrices[first_view + view],
              FromCentre(tile + (int3)(0, 0, z), size), columns, (run + LANES - 1) / LANES,
              sums[z]);
    }
  }

  for (int z = 0; z < layers; ++z) {
    for (int y = 0; y < run; ++y) {
      global float* row = volume + RowStart(extent, tile.y + y, tile.z + z) + tile.x;
      for (int column = 0; column < columns; ++column) {
        const float sum = ((const float*)sums[z][column])[y];
        row[column] = first_view == 0 ? sum : row[column] + sum;
      }
    }
  }
}
