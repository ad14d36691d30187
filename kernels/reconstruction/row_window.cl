// Interpolates between the rows of a detector column, for the lanes of a CPU's vector. A window of
// rows is loaded whole, and each lane picks its own from the registers, which is several times
// faster than gathering them from memory.

// The most rows between the first and last lane that a window of one or two pairs of vectors holds.
#define NARROW_SPAN (2 * LANES - 2.125f)
#define WIDE_SPAN (4 * LANES - 2.125f)

// AVX2 permutes only eight values at once. There each half of the lanes has half of the window to
// itself, starting at its own first row, which halves the permutes.
#if VENDOR_EXTENSIONS && defined(__AVX2__) && !HAVE_AVX512
#define IN_HALVES 1
#else
#define IN_HALVES 0
#endif

// PoCL takes overlapping calls of vload8 apart, to load each value once, which is far slower.
INLINE float8 LoadEight(global const float* from) {
#if IN_HALVES
  typedef float8 __attribute__((aligned(sizeof(float)))) Unaligned;
  return *(global const Unaligned*)from;
#else
  return vload8(0, from);
#endif
}

#if IN_HALVES
INLINE float8 PickOfEight(float8 values, int8 rows) {
  return __builtin_ia32_permvarsf256(values, rows);
}

INLINE float8 PickOfSixteen(float16 values, int8 rows) {
  return (rows & 8) == 0 ? PickOfEight(values.lo, rows) : PickOfEight(values.hi, rows);
}

INLINE float8 PickOfPair(float16 first, float16 second, int8 rows) {
  return rows < LANES ? PickOfSixteen(first, rows) : PickOfSixteen(second, rows);
}

INLINE float16 Pick(const float16 window[4], bool wide, int16 rows) {
  if (!wide) return (float16)(PickOfSixteen(window[0], rows.lo), PickOfSixteen(window[1], rows.hi));
  return (float16)(PickOfPair(window[0], window[1], rows.lo),
                   PickOfPair(window[2], window[3], rows.hi));
}
#else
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
#endif

// Where the lanes fall in a window. v is monotonic across them, so the window starts at one end.
typedef struct {
  int start;
  int second_start;  // Of the upper lanes.
  int16 rows;
  float16 fraction;
} WindowRows;

INLINE WindowRows FindRows(float16 v, ViewLayout layout) {
  v = ClampToView(v, layout.first.y, layout.last.y);
  const float16 whole = FLOOR(v);
  const int16 rows = convert_int16(whole);
  const int start = min(rows.s0, IN_HALVES ? rows.s7 : rows.sf);
  const int second = IN_HALVES ? min(rows.s8, rows.sf) : start;
  return (WindowRows){start, second, rows - (int16)((int8)start, (int8)second), v - whole};
}

// The first row of one of a window's vectors.
INLINE int PartStart(WindowRows at, bool wide, int part) {
  const int half_parts = wide ? 2 : 1;
  const bool is_upper = IN_HALVES && part >= half_parts;
  return is_upper ? at.second_start + (part - half_parts) * LANES : at.start + part * LANES;
}

INLINE float16 Interpolate(const float16 window[4], bool wide, WindowRows at) {
  const float16 lower = Pick(window, wide, at.rows);
  return lower + at.fraction * (Pick(window, wide, at.rows + 1) - lower);
}

INLINE void LoadWindow(global const float* column, WindowRows at, bool wide, float16 window[4]) {
#pragma unroll
  for (int part = 0; part < (wide ? 4 : 2); ++part)
    window[part] = LOAD(column + PartStart(at, wide, part));
}
