// The steps around the FFT that turn line integrals into filtered views. The ramp runs along lines
// that are perpendicular to the projected rotation axis. The filter is real and even, so two lines
// ride in one complex row, as its real and imaginary parts.
//
// A work-item covers LANES values of one complex row.
//
// SHORT_SCAN  1 for Parker's weights
// HALF_FAN    1 for Wang's weights

#ifndef SHORT_SCAN
#define SHORT_SCAN 0
#define HALF_FAN 0
#endif

// Value u of line v is the pixel at index u - first on the image axis nearest to the ramp's
// direction, and at index v + slope * u + offset on the other. So only that second index is ever
// interpolated, and no detail is lost along the ramp.
typedef struct {
  float4 ray_across;  // Takes (u, v, 1) to the ray's component along the source's path.
  float4 ray_along;   // The same for its component along the projected axis; w is its depth.
  float2 lead;        // The cosine and sine of the source's angle ahead of the gantry's.
  int2 kept;          // The range of u that is backprojected.
  int2 pad;           // How far the line is continued before and after its pixels.
  float scale;
  float slope;
  float offset;
  float progress;  // The angle from the start of a short scan.
  float overscan;  // Half of that scan's arc beyond 180 degrees.
  float overlap;   // A half fan's doubly measured fan angle, positive towards its wide side.
  int first;
  int transposed;    // Whether the ramp runs down the image's columns.
  int cross_pixels;  // The whole detector's, across the lines.
} ViewLines;

INLINE int2 LineExtent(ViewLines lines, Layout detector) {
  return lines.transposed ? detector.size.yx : detector.size.xy;
}

INLINE floatN CrossIndex(ViewLines lines, floatN u, int v) {
  return v + (lines.slope * u + lines.offset);
}

// Past the first and last row the edge repeats: a long object continues there, and a step to zero
// would ring along the whole line. `view` holds the detector's rows from `first_cross` on.
INLINE floatN LineIntegral(global const float* view, Layout detector, ViewLines lines,
                           int first_cross, int first_u, intN cross) {
  const int2 extent = LineExtent(lines, detector);
  const intN along = ClampIndex(first_u - lines.first + LANE_NUMBERS, extent.x - 1);
  cross = ClampIndex(cross - first_cross, extent.y - 1);
  const int pitch = detector.row_pitch;
  const intN at = lines.transposed ? along * pitch + cross : cross * pitch + along;
  return GATHER(float, view, at);
}

INLINE floatN CatmullRom(floatN a, floatN b, floatN c, floatN d, floatN t) {
  return b + 0.5f * t * (c - a + t * (2 * a - 5 * b + 4 * c - d + t * (3 * (b - c) + d - a)));
}

INLINE floatN SampleLine(global const float* view, Layout detector, ViewLines lines,
                         int first_cross, int first_u, int v) {
  if (lines.slope == 0) return LineIntegral(view, detector, lines, first_cross, first_u, v);
  const floatN cross = CrossIndex(lines, CONVERT(float, first_u + LANE_NUMBERS), v);
  const intN cell = CONVERT(int, FLOOR(cross));
  floatN taps[4];
#pragma unroll
  for (int tap = 0; tap < 4; ++tap) {
    taps[tap] = LineIntegral(view, detector, lines, first_cross, first_u, cell + tap - 1);
  }
  return CatmullRom(taps[0], taps[1], taps[2], taps[3], cross - FLOOR(cross));
}

// A ray and its opposite get weights that add up to 2. A short scan measures both near its ends.
INLINE floatN ParkerWeight(ViewLines lines, floatN fan) {
  const floatN opening = lines.overscan + fan, closing = lines.overscan - fan;
  const float remaining = fmax(M_PI_F + 2 * lines.overscan - lines.progress, 0.0f);
  floatN phase = 2.0f;
  phase = lines.progress < 2 * opening ? lines.progress / opening : phase;
  phase = remaining < 2 * closing ? remaining / closing : phase;
  return 1.0f - cospi(0.5f * phase);
}

// A half fan measures both near the axis.
INLINE floatN WangWeight(ViewLines lines, floatN fan) {
  return 1.0f + sinpi(0.5f * clamp(fan / lines.overlap, -1.0f, 1.0f));
}

INLINE floatN RayWeight(ViewLines lines, floatN u, int v) {
  const floatN across = lines.ray_across.x * u + (lines.ray_across.y * v + lines.ray_across.z);
  const floatN along = lines.ray_along.x * u + (lines.ray_along.y * v + lines.ray_along.z);
  const float depth = lines.ray_along.w;
  const floatN to_axis = depth * lines.lead.x - across * lines.lead.y;
  const floatN weight =
      lines.scale * to_axis / sqrt(across * across + along * along + depth * depth);
  if (!SHORT_SCAN && !HALF_FAN) return weight;
  const floatN fan = atan((across * lines.lead.x + depth * lines.lead.y) / to_axis);
  return weight * (SHORT_SCAN ? ParkerWeight(lines, fan) : WangWeight(lines, fan));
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

// The rows of one FFT call. Complex row r of a batch holds lines 2p and 2p + 1, counted from
// first_line, of view r / pairs, where p is r % pairs.
typedef struct {
  int length;  // With the zero padding; a multiple of 2 * LANES.
  int pairs;
  int first;
  int count;
  int first_view;  // Which view of the scan the batch starts with.
  int first_line;
  int first_cross;
} RowRange;

// Fills the first half of each row.
kernel void WeighLines(global const float* restrict views, Layout detector,
                       global const ViewLines* restrict all_lines, global float2* restrict rows,
                       RowRange range) {
  const int first_u = get_global_id(0) * LANES, row = get_global_id(1);
  if (first_u >= range.length / 2 || row >= range.count) return;
  const int view = (range.first + row) / range.pairs, pair = (range.first + row) % range.pairs;
  const ViewLines lines = all_lines[range.first_view + view];
  const intN u = first_u + LANE_NUMBERS;
  const intN measured = (u >= lines.first) & (u < lines.first + LineExtent(lines, detector).x);

  floatN parts[2] = {0.0f, 0.0f};
  if (ANY(measured)) {
#pragma unroll
    for (int part = 0; part < 2; ++part) {
      const int v = range.first_line + 2 * pair + part;
      const floatN weighted = SampleLine(views + view * detector.slice_pitch, detector, lines,
                                         range.first_cross, first_u, v) *
                              RayWeight(lines, CONVERT(float, u), v);
      parts[part] = measured ? weighted : (floatN)0.0f;
    }
  }
  StoreComplex(parts[0], parts[1], rows + (long)row * range.length + first_u);
}

// Continues truncated lines by point reflection about their ends, fading to zero (Ohnesorge's
// method). A work-item covers one value at each end.
kernel void ContinueLines(Layout detector, global const ViewLines* restrict all_lines,
                          global float2* rows, RowRange range) {
  const int distance = get_global_id(0) + 1, row = get_global_id(1);
  if (row >= range.count) return;
  const ViewLines lines = all_lines[range.first_view + (range.first + row) / range.pairs];
  const int pad = max(lines.pad.x, lines.pad.y);
  if (distance >= pad) return;
  const float taper = powr(sinpi((pad - distance) / (2.0f * pad - 2.0f)), 0.75f);
  global float2* start = rows + (long)row * range.length + lines.first;
  global float2* end = start + LineExtent(lines, detector).x - 1;
  if (lines.pad.x > 0) start[-distance] = taper * (2.0f * start[0] - start[distance]);
  if (lines.pad.y > 0) end[distance] = taper * (2.0f * end[0] - end[-distance]);
}

// For FFT engines that read the padding.
kernel void ClearPadding(global float* rows, RowRange range) {
  const int first = get_global_id(0) * LANES, row = get_global_id(1);
  if (first >= range.length || row >= range.count) return;
  STORE((floatN)0.0f, rows + (2L * row + 1) * range.length + first);
}

// For an FFT that convolves. It takes gains for every row, and divides by the length itself.
kernel void RepeatSpectrum(global const float* restrict spectrum, int length, int rows,
                           global float2* restrict gains) {
  const int first = get_global_id(0) * LANES, row = get_global_id(1);
  if (first >= length || row >= rows) return;
  StoreComplex(LOAD(spectrum + first) * (float)length, 0.0f, gains + (long)row * length + first);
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
kernel void StoreFiltered(global const float2* restrict rows, RowRange range,
                          global const ViewLines* restrict all_lines,
                          global float* restrict filtered, ViewLayout layout, int width) {
  const int first_u = get_global_id(0) * LANES, row = get_global_id(1);
  if (first_u >= width || row >= range.count) return;
  const int view = (range.first + row) / range.pairs, pair = (range.first + row) % range.pairs;
  const ViewLines lines = all_lines[range.first_view + view];
  const intN u = first_u + LANE_NUMBERS;
  filtered = VIEW_AT(filtered, layout, view);

  floatN parts[2];
  LoadComplex(rows + (long)row * range.length + first_u, parts);
#pragma unroll
  for (int part = 0; part < 2; ++part) {
    const int v = range.first_line + 2 * pair + part;
    const floatN cross = CrossIndex(lines, CONVERT(float, u), v);
    const floatN covered = clamp(fmin(cross + 1, lines.cross_pixels - cross), 0.0f, 1.0f);
    float values[LANES];
    STORE((u >= lines.kept.x) & (u < lines.kept.y) ? parts[part] * covered : (floatN)0.0f, values);
    const int2 at = (layout.start + (int2)(first_u, v - range.first_line)) * layout.pitch;
    for (int lane = 0; lane < min(LANES, width - first_u); ++lane) {
      filtered[at.x + at.y + lane * layout.pitch.x] = values[lane];
    }
  }
}
