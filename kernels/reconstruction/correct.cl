// Turns raw pixels into float line integrals. A work-item covers LANES pixels of a row.
//
// RAW          the pixel type
// RAW_HIGHEST  what a stuck pixel reads
// COUNTS       1 if pixels are intensities, 0 if they are line integrals
// MAPS         1 if air, dark and offset are given for each pixel

// Only a pixel that passes less than this share of the beam is compared with its neighbours.
#define SUSPECT_TRANSMISSION 0.002f
// It is dead if three in four of them are this many times brighter than both it and the noise
// floor.
#define DEAD_CONTRAST 16.0f
// A pixel at the top of its range is stuck if it is this many times brighter than both them and
// air.
#define STUCK_CONTRAST 1.25f
// The least transmission that counts, unless one count is more: that of 16-bit data.
#define LEAST_TRANSMISSION (1.0f / 65535)

typedef struct {
  float air;  // Above dark.
  float dark;
  int coefficients;  // Of the water polynomial.
  int cross_axis;    // Repairs are counted for each index on this axis.
} Levels;

// The three maps lie one after another, each with the detector's size and no padding.
enum { AIR_MAP, DARK_MAP, OFFSET_MAP };

#define MAP_ROW(maps, map, layout, row) \
  ((maps) + ((long)(map) * (layout).size.y + (row)) * (layout).size.x)

// A transmission for counts, else the line integral. Not finite where the flat field is dead.
INLINE float ValueAt(global const RAW* view, Layout layout, global const float* maps, Levels levels,
                     int x, int y) {
  const float raw = view[y * layout.row_pitch + x];
  if (!COUNTS) return raw;
  const float air = MAPS ? MAP_ROW(maps, AIR_MAP, layout, y)[x] : levels.air;
  return (raw - (MAPS ? MAP_ROW(maps, DARK_MAP, layout, y)[x] : levels.dark)) / air;
}

// The lower quartile and the median of the finite ones among the eight; not numbers if there are
// none.
INLINE float2 RankNeighbours(global const RAW* view, Layout layout, global const float* maps,
                             Levels levels, int x, int y) {
  float sorted[8];
  int count = 0;
  for (int row = max(y - 1, 0); row <= min(y + 1, layout.size.y - 1); ++row) {
    for (int column = max(x - 1, 0); column <= min(x + 1, layout.size.x - 1); ++column) {
      const float value = ValueAt(view, layout, maps, levels, column, row);
      if ((row == y && column == x) || !isfinite(value)) continue;
      int at = count++;
      for (; at > 0 && sorted[at - 1] > value; --at) sorted[at] = sorted[at - 1];
      sorted[at] = value;
    }
  }
  if (count == 0) return NAN;
  return (float2)(sorted[count / 4], 0.5f * sorted[(count - 1) / 2] + 0.5f * sorted[count / 2]);
}

INLINE float LeastTransmission(Levels levels) {
  // Below this the pixels are not counts of photons but scaled to about 1.
  const float least_count_of_air = 16;
  return levels.air > least_count_of_air ? 1.0f / levels.air : LEAST_TRANSMISSION;
}

INLINE float Repaired(global const RAW* view, Layout layout, global const float* maps,
                      Levels levels, int x, int y, global uint* repairs) {
  const float value = ValueAt(view, layout, maps, levels, x, y);
  const float2 ranks = RankNeighbours(view, layout, maps, levels, x, y);
  const float quartile = ranks.x, median = ranks.y;
  const bool dead = quartile > DEAD_CONTRAST * fmax(value, LeastTransmission(levels));
  const bool stuck =
      view[y * layout.row_pitch + x] >= RAW_HIGHEST && value > STUCK_CONTRAST * median;
  if (isfinite(value) && !(COUNTS && (dead || stuck))) return value;
  atomic_inc(repairs + (levels.cross_axis == 0 ? x : y));
  if (isfinite(median)) return median;
  // With nothing to go by, a region counts as air, unless it says that no beam came through.
  if (COUNTS) return 1.0f;
  return value > 0 ? -log(LEAST_TRANSMISSION) : 0.0f;
}

#define LOAD_UP_TO(type, row, x, width) CONVERT(float, LOAD_WITHIN(type, row, x, width))

kernel void Correct(global const RAW* restrict views, Layout layout, int first_slice,
                    global const float* restrict maps, Levels levels,
                    global const float* restrict polynomial, global float* restrict output,
                    Layout output_layout, int first_slot, global uint* repairs) {
  const int x = get_global_id(0) * LANES, y = get_global_id(1), width = layout.size.x;
  if (x >= width || y >= layout.size.y) return;
  global const RAW* view = views + (first_slice + get_global_id(2)) * layout.slice_pitch;

  const floatN raw = LOAD_UP_TO(RAW, view + y * layout.row_pitch, x, width);
  floatN value = raw;
  if (COUNTS) {
    value -= MAPS ? LOAD_UP_TO(float, MAP_ROW(maps, DARK_MAP, layout, y), x, width) : levels.dark;
    value /= MAPS ? LOAD_UP_TO(float, MAP_ROW(maps, AIR_MAP, layout, y), x, width) : levels.air;
  }
  intN suspect = !(fabs(value) < INFINITY);
  if (COUNTS)
    suspect |= (value < SUSPECT_TRANSMISSION) | ((raw >= RAW_HIGHEST) & (value > STUCK_CONTRAST));
  if (ANY(suspect)) {
    float values[LANES];
    int suspects[LANES];
    STORE(value, values);
    STORE(suspect, suspects);
    for (int lane = 0; lane < min(LANES, width - x); ++lane) {
      if (suspects[lane]) values[lane] = Repaired(view, layout, maps, levels, x + lane, y, repairs);
    }
    value = LOAD(values);
  }

  const floatN least = LeastTransmission(levels);
  if (COUNTS) value = -log(value > least ? value : least);
  if (levels.coefficients > 0) {
    floatN sum = 0.0f;
    for (int power = levels.coefficients - 1; power >= 0; --power)
      sum = sum * value + polynomial[power];
    value = sum;
  }
  if (MAPS) value -= LOAD_UP_TO(float, MAP_ROW(maps, OFFSET_MAP, layout, y), x, width);
  STORE_UP_TO(float, value, output + RowStart(output_layout, y, first_slot + get_global_id(2)) + x,
              width - x);
}

// Convolves each view along image axis `axis`. The edge pixel repeats.
kernel void BlurViews(global const float* restrict input, Layout layout, int axis,
                      global const float* restrict taps, int radius,
                      global float* restrict output) {
  const int x = get_global_id(0) * LANES, y = get_global_id(1), z = get_global_id(2);
  const int width = layout.size.x;
  if (x >= width || y >= layout.size.y) return;
  floatN sum = 0.0f;
  for (int step = -radius; step <= radius; ++step) {
    const int row = axis == 1 ? clamp(y + step, 0, layout.size.y - 1) : y;
    const int first = axis == 0 ? x + step : x;
    global const float* pixels = input + RowStart(layout, row, z);
    const intN clamped = ClampIndex(first + LANE_NUMBERS, width - 1);
    sum +=
        taps[abs(step)] * (first >= 0 && first + LANES <= width ? LOAD(pixels + first)
                                                                : GATHER(float, pixels, clamped));
  }
  STORE_UP_TO(float, sum, output + RowStart(layout, y, z) + x, width - x);
}
