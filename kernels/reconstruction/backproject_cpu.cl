// Backprojection for CPUs.
//
// A work-item owns COLUMNS x LAYERS columns of RUN voxels along y, whose shadows overlap and so
// stay in cache. The lanes of a vector run along such a column. Views are stored by columns, so
// LANES voxels read one short window of a few detector columns.

#include "reconstruction/column_pair.cl"
#include "reconstruction/tilted_column.cl"

#define VECTORS (RUN / LANES)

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
