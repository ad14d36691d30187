// SmoothingPass for CPUs.
//
// A work-item owns a strip of STRIP x ROWS voxels in its slices, and marches down its rows. Each
// row is smoothed along z as it is read, then along x, and joins a ring of the last TAPS rows,
// which is all that smoothing along y needs. The ring is a few kilobytes and stays in the first
// cache.

#define VECTORS (STRIP / LANES)

// A row of each channel, with room before and after the strip.
typedef floatN Lines[CHANNELS][VECTORS + 3];

INLINE void SmoothAlongZ(global const float* const rows[TAPS], long pitch, int x, float8 gaussian,
                         Lines lines) {
  floatN values[CHANNELS][TAPS];
#pragma unroll
  for (int tap = RADIUS - RADIUS_Z; tap <= RADIUS + RADIUS_Z; ++tap) {
    floatN inputs[INPUTS];
#pragma unroll
    for (int input = 0; input < INPUTS; ++input)
      inputs[input] = LOAD(rows[tap] + input * pitch + x);
#pragma unroll
    for (int channel = 0; channel < CHANNELS; ++channel)
      values[channel][tap] = CHANNEL(inputs, channel);
  }
#pragma unroll
  for (int channel = 0; channel < CHANNELS; ++channel) {
    lines[channel][x / LANES + 1] =
        DIMENSION == 3 ? Smooth(values[channel], gaussian) : values[channel][RADIUS];
  }
}

// `remaining` voxels lie from the strip's start to the row's end.
INLINE void SmoothAlongX(floatN* line_vectors, bool starts_row, int width, int remaining,
                         float8 gaussian, floatN smoothed[VECTORS]) {
  float* line = (float*)line_vectors + LANES;
  if (starts_row) line_vectors[0] = line[0];
  if (remaining < width + RADIUS) STORE((floatN)line[remaining - 1], line + remaining);
  for (int x = 0; x < width; x += LANES) {
    floatN values[TAPS];
#pragma unroll
    for (int tap = 0; tap < TAPS; ++tap) values[tap] = LOAD(line + x + tap - RADIUS);
    smoothed[x / LANES] = Smooth(values, gaussian);
  }
}

// Smooths `width` voxels of a row along z and x, into one slot of the ring.
INLINE void SmoothRow(global const float* before, Planes planes, Gaussian gaussian, int first_x,
                      int width, int y, int z, floatN ring[CHANNELS][TAPS][VECTORS], int slot) {
  const int4 size = planes.layout.size;
  global const float* rows[TAPS];
#pragma unroll
  for (int tap = 0; tap < TAPS; ++tap) {
    const int slice = clamp(z + tap - RADIUS, 0, size.z - 1);
    rows[tap] = before + VoxelAt(planes, first_x, clamp(y, 0, size.y - 1), slice);
  }
  Lines lines;
  const int remaining = size.x - first_x;
  for (int x = first_x > 0 ? -LANES : 0; x < min(width + RADIUS, remaining); x += LANES) {
    SmoothAlongZ(rows, planes.component_pitch, x, gaussian.z, lines);
  }
  for (int channel = 0; channel < CHANNELS; ++channel) {
    SmoothAlongX(lines[channel], first_x == 0, width, remaining, gaussian.x, ring[channel][slot]);
  }
}

INLINE floatN SmoothAlongY(floatN ring[TAPS][VECTORS], int oldest, int vector, float8 gaussian) {
  floatN values[TAPS];
#pragma unroll
  for (int tap = 0; tap < TAPS; ++tap) values[tap] = ring[(oldest + tap) % TAPS][vector];
  return Smooth(values, gaussian);
}

kernel void SmoothingPass(PASS_PARAMETERS, Gaussian gaussian) {
  const Planes planes = problem.planes;
  const int4 size = planes.layout.size;
  const int first_x = get_global_id(0) * STRIP, width = min(STRIP, size.x - first_x);
  const int first_y = get_global_id(1) * ROWS, end_y = min(first_y + ROWS, size.y);
  const int slices = SlicesPerItem(size);
  const int first_z = get_global_id(2) * slices, end_z = min(first_z + slices, size.z);

  Tally tally = {0};
  floatN ring[CHANNELS][TAPS][VECTORS];
  for (int z = first_z; z < end_z && width > 0 && first_y < size.y; ++z) {
    // Row y is finished once row y + RADIUS is in the ring.
    for (int y = first_y - 2 * RADIUS, slot = 0; y < end_y; ++y) {
      SmoothRow(before, planes, gaussian, first_x, width, y + RADIUS, z, ring, slot);
      slot = (slot + 1) % TAPS;
      if (y < first_y) continue;
      for (int x = 0; x < width; x += LANES) {
        floatN smoothed[CHANNELS];
#pragma unroll
        for (int channel = 0; channel < CHANNELS; ++channel) {
          smoothed[channel] = SmoothAlongY(ring[channel], slot, x / LANES, gaussian.y);
        }
        FINISH_SMOOTHED(first_x + x, y, z, smoothed, &tally);
      }
    }
  }
#if KEEPS_TALLY
  StoreTally(tally, tallies);
#endif
}
