// SmoothingPass for GPUs.
//
// A group owns a tile of GROUP_X x TILE_Y voxels and marches it through its slices. Each slice
// is staged in local memory with its halo and smoothed there along x, then y. A work-item keeps
// the last TAPS results for its ROWS voxels in registers, which is all that smoothing along z
// needs.

#define TILE_Y (GROUP_Y * ROWS)
#define HALO_X (GROUP_X + 2 * RADIUS)
#define HALO_Y (TILE_Y + 2 * RADIUS)
#define GROUP_SIZE (GROUP_X * GROUP_Y)
#define CELLS_PER_ITEM ((HALO_X * HALO_Y + GROUP_SIZE - 1) / GROUP_SIZE)

// Where in a slice this work-item's share of the staged tile lies. The edge voxel repeats.
INLINE void FindCells(Layout layout, OFFSET cells[CELLS_PER_ITEM]) {
  const int item = get_local_id(1) * GROUP_X + get_local_id(0);
#pragma unroll
  for (int share = 0; share < CELLS_PER_ITEM; ++share) {
    const int cell = min(item + share * GROUP_SIZE, HALO_X * HALO_Y - 1);
    const int x = (int)get_group_id(0) * GROUP_X - RADIUS + cell % HALO_X;
    const int y = (int)get_group_id(1) * TILE_Y - RADIUS + cell / HALO_X;
    cells[share] =
        clamp(y, 0, layout.size.y - 1) * (OFFSET)layout.row_pitch + clamp(x, 0, layout.size.x - 1);
  }
}

INLINE void FetchSlice(global const float* field, Planes planes, int z,
                       const OFFSET cells[CELLS_PER_ITEM], float fetched[INPUTS][CELLS_PER_ITEM]) {
  field += MARGIN + clamp(z, 0, planes.layout.size.z - 1) * planes.layout.slice_pitch;
#pragma unroll
  for (int channel = 0; channel < INPUTS; ++channel) {
#pragma unroll
    for (int share = 0; share < CELLS_PER_ITEM; ++share) {
      fetched[channel][share] = (field + channel * planes.component_pitch)[cells[share]];
    }
  }
}

INLINE void StageSlice(float fetched[INPUTS][CELLS_PER_ITEM],
                       local float staged[INPUTS][CELLS_PER_ITEM * GROUP_SIZE]) {
  const int item = get_local_id(1) * GROUP_X + get_local_id(0);
#pragma unroll
  for (int channel = 0; channel < INPUTS; ++channel) {
#pragma unroll
    for (int share = 0; share < CELLS_PER_ITEM; ++share) {
      staged[channel][item + share * GROUP_SIZE] = fetched[channel][share];
    }
  }
}

INLINE float SmoothLocal(local const float* first, int pitch, float8 gaussian) {
  float values[TAPS];
#pragma unroll
  for (int tap = 0; tap < TAPS; ++tap) values[tap] = first[tap * pitch];
  return Smooth(values, gaussian);
}

INLINE void SmoothAlongX(local float staged[INPUTS][CELLS_PER_ITEM * GROUP_SIZE],
                         local float along_x[CHANNELS][HALO_Y * GROUP_X], float8 gaussian) {
  const int x = get_local_id(0);
#pragma unroll
  for (int first = 0; first < HALO_Y; first += GROUP_Y) {
    const int y = first + get_local_id(1);
    if (y >= HALO_Y) break;
    float values[CHANNELS][TAPS];
#pragma unroll
    for (int tap = 0; tap < TAPS; ++tap) {
      float inputs[INPUTS];
#pragma unroll
      for (int input = 0; input < INPUTS; ++input)
        inputs[input] = staged[input][y * HALO_X + x + tap];
#pragma unroll
      for (int channel = 0; channel < CHANNELS; ++channel)
        values[channel][tap] = CHANNEL(inputs, channel);
    }
#pragma unroll
    for (int channel = 0; channel < CHANNELS; ++channel) {
      along_x[channel][y * GROUP_X + x] = Smooth(values[channel], gaussian);
    }
  }
}

// Appends the slice, smoothed along y, to each voxel's history, and drops the oldest.
INLINE void SmoothAlongY(local float along_x[CHANNELS][HALO_Y * GROUP_X],
                         float history[ROWS][CHANNELS][TAPS], float8 gaussian) {
#pragma unroll
  for (int row = 0; row < ROWS; ++row) {
    const int first = (get_local_id(1) * ROWS + row) * GROUP_X + get_local_id(0);
#pragma unroll
    for (int channel = 0; channel < CHANNELS; ++channel) {
#pragma unroll
      for (int tap = 1; tap < TAPS; ++tap)
        history[row][channel][tap - 1] = history[row][channel][tap];
      history[row][channel][TAPS - 1] = SmoothLocal(&along_x[channel][first], GROUP_X, gaussian);
    }
  }
}

kernel __attribute__((reqd_work_group_size(GROUP_X, GROUP_Y, 1))) void SmoothingPass(
    PASS_PARAMETERS, Gaussian gaussian) {
  local float staged[INPUTS][CELLS_PER_ITEM * GROUP_SIZE];
  local float along_x[CHANNELS][HALO_Y * GROUP_X];
  const int4 size = problem.planes.layout.size;
  const int x = get_global_id(0), first_y = get_global_id(1) * ROWS;
  const int slices = SlicesPerItem(size);
  const int first_z = get_global_id(2) * slices, end_z = min(first_z + slices, size.z);

  Tally tally = {0};
  OFFSET cells[CELLS_PER_ITEM];
  float fetched[INPUTS][CELLS_PER_ITEM];
  float history[ROWS][CHANNELS][TAPS] = {{{0}}};
  FindCells(problem.planes.layout, cells);
  FetchSlice(before, problem.planes, first_z - RADIUS_Z, cells, fetched);

  // Slice z is finished once slice z + RADIUS_Z has been staged.
  for (int z = first_z - 2 * RADIUS_Z; z < end_z; ++z) {
    StageSlice(fetched, staged);
    barrier(CLK_LOCAL_MEM_FENCE);
    // The next slice is in flight while this one is worked on.
    if (z + 1 < end_z) FetchSlice(before, problem.planes, z + 1 + RADIUS_Z, cells, fetched);
    SmoothAlongX(staged, along_x, gaussian.x);
    barrier(CLK_LOCAL_MEM_FENCE);
    SmoothAlongY(along_x, history, gaussian.y);

#pragma unroll
    for (int row = 0; row < ROWS; ++row) {
      float smoothed[CHANNELS];
#pragma unroll
      for (int channel = 0; channel < CHANNELS; ++channel) {
        smoothed[channel] = DIMENSION == 3 ? Smooth(history[row][channel], gaussian.z)
                                           : history[row][channel][TAPS - 1];
      }
      if (z >= first_z && x < size.x && first_y + row < size.y) {
        FINISH_SMOOTHED(x, first_y + row, z, smoothed, &tally);
      }
    }
  }
#if KEEPS_TALLY
  StoreTally(tally, tallies);
#endif
}
