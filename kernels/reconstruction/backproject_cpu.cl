// Backprojection for CPUs.
//
// A work-item owns COLUMNS neighbouring columns of RUN voxels along y, and the lanes of a vector
// run along such a column. Views are stored by columns, so LANES voxels read one short window of a
// few detector columns. Windows are loaded whole, and each lane picks its rows from the registers,
// which is several times faster than gathering them from memory.

#define VECTORS (RUN / LANES)

// The most rows between the first and last lane that a window of one or two pairs of vectors holds.
#define NARROW_SPAN (2 * LANES - 2.125f)
#define WIDE_SPAN (4 * LANES - 2.125f)

// The most columns between the first and last lane for which windows beat gathering.
#define MOST_DRIFT 6

INLINE float16 Permute(float16 first, float16 second, int16 rows) {
#if HAVE_AVX512
  return __builtin_ia32_vpermi2varps512(first, rows, second);
#else
  const float16 window[2] = {first, second};
  const int16 wrapped = rows & (2 * LANES - 1);
  return GATHER(float, (const float*)window, wrapped);
#endif
}

INLINE float16 Pick(const float16 window[4], bool wide, int16 rows) {
  const float16 near = Permute(window[0], window[1], rows);
  return wide ? (rows < 2 * LANES ? near : Permute(window[2], window[3], rows)) : near;
}

// Where the lanes fall in a window. v is monotonic across them, so the window starts at one end.
typedef struct {
  int start;
  int16 rows;
  float16 fraction;
} WindowRows;

INLINE WindowRows FindRows(float16 v, ViewLayout layout) {
  v = ClampToView(v, layout.first.y, layout.last.y);
  const float16 whole = FLOOR(v);
  const int16 rows = convert_int16(whole);
  const int start = min(rows.s0, rows.sf);
  return (WindowRows){start, rows - start, v - whole};
}

INLINE float16 Interpolate(const float16 window[4], bool wide, WindowRows at) {
  const float16 lower = Pick(window, wide, at.rows);
  return lower + at.fraction * (Pick(window, wide, at.rows + 1) - lower);
}

// All lanes lie between the same two columns, which are blended before any rows are picked.
INLINE void AddUpright(global const float* view, ViewLayout layout, ColumnShadow shadow, bool wide,
                       int vectors, float16 sums[VECTORS]) {
  if (!(shadow.u >= layout.first.x && shadow.u < layout.last.x)) return;
  const float column = FLOOR(shadow.u);
  global const float* left = view + (int)column * layout.pitch.x;
  global const float* right = left + layout.pitch.x;
  const float right_weight = shadow.weight * (shadow.u - column);
  const float left_weight = shadow.weight - right_weight;

  float16 y = convert_float16(LANE_NUMBERS);
  for (int vector = 0; vector < vectors; ++vector, y += LANES) {
    const WindowRows at = FindRows(shadow.first_v + y * shadow.v_step, layout);
    float16 window[4];
#pragma unroll
    for (int part = 0; part < (wide ? 4 : 2); ++part) {
      const int row = at.start + part * LANES;
      window[part] = left_weight * LOAD(left + row) + right_weight * LOAD(right + row);
    }
    sums[vector] += Interpolate(window, wide, at);
  }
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
#pragma unroll
    for (int part = 0; part < (wide ? 4 : 2); ++part) {
      window[part] = LOAD(view + column * layout.pitch.x + at.start + part * LANES);
    }
    sum += LARGER(1.0f - fabs(u - (float)column), 0.0f) * Interpolate(window, wide, at);
  }
  return sum;
}

INLINE void AddTilted(global const float* view, ViewLayout layout, Matrix matrix, float3 first,
                      int vectors, float16 sums[VECTORS]) {
  float16 y = first.y + convert_float16(LANE_NUMBERS);
  for (int vector = 0; vector < vectors; ++vector, y += LANES) {
    const VoxelShadow at = ShadowOfVoxel(matrix, first.x, y, first.z);
    const float span = fabs(at.v.sf - at.v.s0);
    // Lanes past the volume's end can be behind the source, where positions are not monotonic.
    const bool windowed = fabs(at.u.sf - at.u.s0) <= MOST_DRIFT && at.magnification.sf > 0;
    float16 sample;
    if (windowed && span <= NARROW_SPAN) {
      sample = SampleDrifting(view, layout, at.u, at.v, false);
    } else if (windowed && span <= WIDE_SPAN) {
      sample = SampleDrifting(view, layout, at.u, at.v, true);
    } else {
      sample = SampleView(view, layout, at.u, at.v);
    }
    sums[vector] += at.magnification * at.magnification * sample;
  }
}

INLINE void AddView(global const float* view, ViewLayout layout, Matrix matrix, float3 first,
                    int vectors, float16 sums[VECTORS]) {
  const ColumnShadow shadow = ShadowOfColumn(matrix, first.x, first.y, first.z);
  const float span = fabs(shadow.v_step) * (LANES - 1);
  if (UPRIGHT && span <= NARROW_SPAN) {
    AddUpright(view, layout, shadow, false, vectors, sums);
  } else if (UPRIGHT && span <= WIDE_SPAN) {
    AddUpright(view, layout, shadow, true, vectors, sums);
  } else {
    AddTilted(view, layout, matrix, first, vectors, sums);
  }
}

kernel void Backproject(global const float* restrict views, ViewLayout layout,
                        global const Matrix* restrict matrices, int first_view, int view_count,
                        global float* restrict volume, Layout extent, int first_run) {
  const int3 size = extent.size.xyz;
  const int3 tile =
      (int3)(get_global_id(0) * COLUMNS, (first_run + get_global_id(2)) * RUN, get_global_id(1));
  if (tile.x >= size.x || tile.z >= size.z) return;
  const int columns = min(COLUMNS, size.x - tile.x), run = min(RUN, size.y - tile.y);
  const float3 first = FromCentre(tile, size);

  float16 sums[COLUMNS][VECTORS] = {{0}};
  for (int view = 0; view < view_count; ++view) {
    const Matrix matrix = matrices[first_view + view];
    for (int column = 0; column < columns; ++column) {
      AddView(VIEW_AT(views, layout, view), layout, matrix, first + (float3)(column, 0, 0),
              (run + LANES - 1) / LANES, sums[column]);
    }
  }

  for (int y = 0; y < run; ++y) {
    global float* row = volume + RowStart(extent, tile.y + y, tile.z) + tile.x;
    for (int column = 0; column < columns; ++column) {
      const float sum = ((const float*)sums[column])[y];
      row[column] = first_view == 0 ? sum : row[column] + sum;
    }
  }
}
