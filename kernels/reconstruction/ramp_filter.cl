// The steps around the FFT that turn raw views into filtered ones. The ramp runs along lines that
// are perpendicular to the projected rotation axis. The filter is real and even, so two lines ride
// in one complex row, as its real and imaginary parts.
//
// A work-item covers LANES values of one complex row.
//
// RAW      the pixel type of the views
// COUNTS   1 if pixels are intensities, 0 if they are line integrals

#ifndef RAW
#define RAW float
#define COUNTS 0
#endif

// Value u of line v is the pixel at index u on the image axis nearest to the ramp's direction, and
// at index v + slope * u + offset on the other. So only that second index is ever interpolated,
// and no detail is lost along the ramp.
typedef struct {
  float4 ray_across;  // Takes (u, v, 1) to the ray's component along the source's path.
  float4 ray_along;   // The same for its component along the projected axis; w is its depth.
  float2 weight;      // The weight is (x + y * across) / the ray's length.
  float slope;
  float offset;
  int transposed;  // Whether the ramp runs down the image's columns.
} ViewLines;

INLINE int2 LineExtent(ViewLines lines, Layout detector) {
  return lines.transposed ? detector.size.yx : detector.size.xy;
}

INLINE floatN CrossIndex(ViewLines lines, floatN u, int v) {
  return v + (lines.slope * u + lines.offset);
}

// Past the first and last row the edge repeats: a long object continues there, and a step to zero
// would ring along the whole line.
INLINE floatN LineIntegral(global const RAW* view, Layout detector, ViewLines lines, int first_u,
                           intN cross, float air) {
  const int2 extent = LineExtent(lines, detector);
  const intN along = ClampIndex(first_u + LANE_NUMBERS, extent.x - 1);
  cross = ClampIndex(cross, extent.y - 1);
  const int pitch = detector.row_pitch;
  const intN at = lines.transposed ? along * pitch + cross : cross * pitch + along;
  const floatN value = CONVERT(float, GATHER(RAW, view, at));
  return COUNTS ? log(air / fmax(value, 1.0f)) : value;
}

INLINE floatN CatmullRom(floatN a, floatN b, floatN c, floatN d, floatN t) {
  return b + 0.5f * t * (c - a + t * (2 * a - 5 * b + 4 * c - d + t * (3 * (b - c) + d - a)));
}

INLINE floatN SampleLine(global const RAW* view, Layout detector, ViewLines lines, int first_u,
                         int v, float air) {
  if (lines.slope == 0) return LineIntegral(view, detector, lines, first_u, v, air);
  const floatN cross = CrossIndex(lines, CONVERT(float, first_u + LANE_NUMBERS), v);
  const intN cell = CONVERT(int, FLOOR(cross));
  floatN taps[4];
#pragma unroll
  for (int tap = 0; tap < 4; ++tap) {
    taps[tap] = LineIntegral(view, detector, lines, first_u, cell + tap - 1, air);
  }
  return CatmullRom(taps[0], taps[1], taps[2], taps[3], cross - FLOOR(cross));
}

INLINE floatN RayWeight(ViewLines lines, floatN u, int v) {
  const floatN across = lines.ray_across.x * u + (lines.ray_across.y * v + lines.ray_across.z);
  const floatN along = lines.ray_along.x * u + (lines.ray_along.y * v + lines.ray_along.z);
  const float depth = lines.ray_along.w;
  return (lines.weight.x + lines.weight.y * across) /
         sqrt(across * across + along * along + depth * depth);
}

INLINE void StoreComplex(floatN real, floatN imaginary, global float2* to) {
#if LANES == 1
  *to = (float2)(real, imaginary);
#else
  float16 first, second;
  first.even = real.lo, first.odd = imaginary.lo;
  second.even = real.hi, second.odd = imaginary.hi;
  ((global float16*)to)[0] = first;
  ((global float16*)to)[1] = second;
#endif
}

INLINE void LoadComplex(global const float2* from, floatN parts[2]) {
#if LANES == 1
  parts[0] = from->x, parts[1] = from->y;
#else
  const float16 first = ((global const float16*)from)[0], second = ((global const float16*)from)[1];
  parts[0] = (float16)(first.even, second.even), parts[1] = (float16)(first.odd, second.odd);
#endif
}

// The rows of one FFT call. Complex row r of a batch holds lines 2p and 2p + 1 of view r / pairs,
// where p is r % pairs.
typedef struct {
  int length;  // With the zero padding; a multiple of 2 * LANES.
  int pairs;
  int first;
  int count;
} RowRange;

// Fills the first half of each row. `first_bad_view` records the first view that is not finite.
kernel void WeighLines(global const RAW* restrict views, Layout detector, int first_slice,
                       global const ViewLines* restrict all_lines, int first_view, float air,
                       global float2* restrict rows, RowRange range, global int* first_bad_view) {
  const int first_u = get_global_id(0) * LANES, row = get_global_id(1);
  if (first_u >= range.length / 2 || row >= range.count) return;
  const int view = (range.first + row) / range.pairs, pair = (range.first + row) % range.pairs;
  const ViewLines lines = all_lines[first_view + view];
  global const RAW* pixels = views + (first_slice + view) * detector.slice_pitch;
  const intN u = first_u + LANE_NUMBERS;

  floatN parts[2];
#pragma unroll
  for (int part = 0; part < 2; ++part) {
    const int v = 2 * pair + part;
    const floatN weighted = SampleLine(pixels, detector, lines, first_u, v, air) *
                            RayWeight(lines, CONVERT(float, u), v);
    parts[part] = u < LineExtent(lines, detector).x ? weighted : (floatN)0.0f;
  }
  if (ANY(!(fabs(parts[0] + parts[1]) < INFINITY))) atomic_min(first_bad_view, first_view + view);
  StoreComplex(parts[0], parts[1], rows + (long)row * range.length + first_u);
}

// For FFT engines that read the padding.
kernel void ClearPadding(global float* rows, RowRange range) {
  const int first = get_global_id(0) * LANES, row = get_global_id(1);
  if (first >= range.length || row >= range.count) return;
  STORE((floatN)0.0f, rows + (2L * row + 1) * range.length + first);
}

kernel void MultiplySpectra(global float2* restrict rows, RowRange range,
                            global const float* restrict spectrum) {
  const int first = get_global_id(0) * LANES, row = get_global_id(1);
  if (first >= range.length || row >= range.count) return;
  rows += (long)row * range.length + first;
  floatN parts[2];
  LoadComplex(rows, parts);
  const floatN gain = LOAD(spectrum + first);
  StoreComplex(parts[0] * gain, parts[1] * gain, rows);
}

// Unpacks the rows into filtered views. A slanted line fades to zero where it leaves the detector.
kernel void StoreFiltered(global const float2* restrict rows, RowRange range, Layout detector,
                          global const ViewLines* restrict all_lines, int first_view,
                          global float* restrict filtered, ViewLayout layout, int first_slot,
                          int width) {
  const int first_u = get_global_id(0) * LANES, row = get_global_id(1);
  if (first_u >= width || row >= range.count) return;
  const int view = (range.first + row) / range.pairs, pair = (range.first + row) % range.pairs;
  const ViewLines lines = all_lines[first_view + view];
  const int2 extent = LineExtent(lines, detector);
  const intN u = first_u + LANE_NUMBERS;
  filtered = VIEW_AT(filtered, layout, first_slot + view);

  floatN parts[2];
  LoadComplex(rows + (long)row * range.length + first_u, parts);
#pragma unroll
  for (int part = 0; part < 2; ++part) {
    const int v = 2 * pair + part;
    const floatN cross = CrossIndex(lines, CONVERT(float, u), v);
    const floatN covered = clamp(fmin(cross + 1, extent.y - cross), 0.0f, 1.0f);
    float values[LANES];
    STORE(u < extent.x ? parts[part] * covered : (floatN)0.0f, values);
    const int2 at = (layout.start + (int2)(first_u, v)) * layout.pitch;
    for (int lane = 0; lane < min(LANES, width - first_u); ++lane) {
      filtered[at.x + at.y + lane * layout.pitch.x] = values[lane];
    }
  }
}
