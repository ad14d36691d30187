// Smooths the field and finishes each voxel in one pass over memory, for CPUs.
//
// A work-item owns a strip of STRIP x ROWS voxels in SLICES slices, and marches down its rows. Each
// row is smoothed along z as it is read, then along x, and joins a ring of the last TAPS rows,
// which is all that smoothing along y needs. The ring is a few kilobytes and stays in the first
// cache.

#define VECTORS (STRIP / LANES)

INLINE floatN SmoothAlongZ(global const float* const rows[TAPS], int x, float8 gaussian) {
  if (DIMENSION == 2) return LOAD(rows[RADIUS] + x);
  floatN values[TAPS];
#pragma unroll
  for (int tap = 0; tap < TAPS; ++tap) values[tap] = LOAD(rows[tap] + x);
  return Smooth(values, gaussian);
}

// Smooths `width` voxels of one component's row along z and x. The edge voxel repeats.
INLINE void SmoothRow(global const float* component, Layout layout, Gaussian gaussian, int first_x,
                      int width, int y, int z, floatN smoothed[VECTORS]) {
  global const float* rows[TAPS];
#pragma unroll
  for (int tap = 0; tap < TAPS; ++tap) {
    const int slice = clamp(z + tap - RADIUS, 0, layout.size.z - 1);
    rows[tap] = component + RowStart(layout, clamp(y, 0, layout.size.y - 1), slice) + first_x;
  }

  floatN line_vectors[VECTORS + 2];
  float* line = (float*)line_vectors + LANES;
  const int remaining = layout.size.x - first_x;
  for (int x = first_x > 0 ? -LANES : 0; x < min(width + RADIUS, remaining); x += LANES) {
    line_vectors[x / LANES + 1] = SmoothAlongZ(rows, x, gaussian.z);
  }
  if (first_x == 0) line_vectors[0] = line[0];
  for (int x = remaining; x < width + RADIUS; ++x) line[x] = line[remaining - 1];

  for (int x = 0; x < width; x += LANES) {
    floatN values[TAPS];
#pragma unroll
    for (int tap = 0; tap < TAPS; ++tap) values[tap] = LOAD(line + x + tap - RADIUS);
    smoothed[x / LANES] = Smooth(values, gaussian.x);
  }
}

INLINE floatN SmoothAlongY(floatN ring[TAPS][VECTORS], int oldest, int vector, float8 gaussian) {
  floatN values[TAPS];
#pragma unroll
  for (int tap = 0; tap < TAPS; ++tap) values[tap] = ring[(oldest + tap) % TAPS][vector];
  return Smooth(values, gaussian);
}

kernel void DemonsIteration(PASS_PARAMETERS, Gaussian gaussian) {
  const Planes planes = problem.planes;
  const int4 size = planes.layout.size;
  const int first_x = get_global_id(0) * STRIP, width = min(STRIP, size.x - first_x);
  const int first_y = get_global_id(1) * ROWS, end_y = min(first_y + ROWS, size.y);
  const int first_z = get_global_id(2) * SLICES, end_z = min(first_z + SLICES, size.z);

  Tally tally = {0};
  floatN ring[DIMENSION][TAPS][VECTORS];
  for (int z = first_z; z < end_z && width > 0 && first_y < size.y; ++z) {
    // Row y is finished once row y + RADIUS is in the ring.
    for (int y = first_y - 2 * RADIUS, slot = 0; y < end_y; ++y) {
      for (int axis = 0; axis < DIMENSION; ++axis) {
        SmoothRow(before + MARGIN + axis * planes.component_pitch, planes.layout, gaussian, first_x,
                  width, y + RADIUS, z, ring[axis][slot]);
      }
      slot = (slot + 1) % TAPS;
      if (y < first_y) continue;
      for (int x = 0; x < width; x += LANES) {
        floatN u[DIMENSION];
#pragma unroll
        for (int axis = 0; axis < DIMENSION; ++axis) {
          u[axis] = SmoothAlongY(ring[axis], slot, x / LANES, gaussian.y);
        }
        Finish(PASS_BUFFERS, problem, first_x + x, y, z, ToTriple(u), &tally);
      }
    }
  }
  if (TALLY && FINISH == ADD_FORCE) StoreTally(tally, tallies);
}
