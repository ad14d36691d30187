// Converts pixels, and convolves them along one axis with a symmetric kernel. An output that is
// longer than the input on that axis extends it equally at both ends.
//
// RADIUS  of the kernel
// MIRROR  1 to reflect about the edge voxel, 0 to repeat it
// RUN     how many outputs along y share the rows that a work-item loads

#include "common/pixel.cl"

#ifndef RADIUS
#define RADIUS 0
#define RUN 1
#endif

typedef struct {
  REAL at[RADIUS + 1];  // Centre first.
} Taps;

#if WANTED(Convert)
// Rows count values here, not voxels, so any number of components is converted.
kernel void Convert(global const PIXEL* restrict input, Part from, global RESULT* restrict output,
                    Part to) {
  const int4 size = to.layout.size;
  FOR_OWN_VOXELS(size) {
    global const PIXEL* row = input + from.first + RowStart(from.layout, y, z);
    const resultN value = ToResult(ToReal(LOAD_WITHIN(PIXEL, row, x, size.x)));
    STORE_UP_TO(RESULT, value, output + to.first + RowStart(to.layout, y, z) + x, size.x - x);
  }
}
#endif

INLINE int Fold(int index, int size) {
#if MIRROR
  while (size > 1 && (uint)index >= (uint)size) index = index < 0 ? -index : 2 * (size - 1) - index;
#endif
  return clamp(index, 0, size - 1);
}

// Defines a function for each address space: `centre` is the input under the first lane.
#define DEFINE_WEIGH(name, space)                                             \
  INLINE realN name(space const PIXEL* centre, Taps taps) {                   \
    realN sum = 0;                                                            \
    _Pragma("unroll") for (int distance = RADIUS; distance > 0; --distance) { \
      const REAL tap = taps.at[distance];                                     \
      sum += tap * ToReal(LOAD(centre - distance));                           \
      sum += tap * ToReal(LOAD(centre + distance));                           \
    }                                                                         \
    return sum + taps.at[0] * ToReal(LOAD(centre));                           \
  }
DEFINE_WEIGH(WeighInPlace, global)
DEFINE_WEIGH(WeighCopy, private)

INLINE realN WeighRow(global const PIXEL* row, int x, int width, Taps taps) {
  if (x >= RADIUS && x + LANES + RADIUS <= width) return WeighInPlace(row + x, taps);
  PIXEL folded[LANES + 2 * RADIUS];
  UNROLL_ON_GPU
  for (int at = 0; at < LANES + 2 * RADIUS; ++at) folded[at] = row[Fold(x + at - RADIUS, width)];
  return WeighCopy(folded + RADIUS, taps);
}

#if WANTED(ConvolveAlongX)
kernel void ConvolveAlongX(global const PIXEL* restrict input, Part from,
                           global RESULT* restrict output, Part to, Taps taps) {
  const int width = from.layout.size.x, border = (to.layout.size.x - width) / 2;
  FOR_OWN_VOXELS(to.layout.size) {
    const resultN value = ToResult(
        WeighRow(input + from.first + RowStart(from.layout, y, z), x - border, width, taps));
    STORE_UP_TO(RESULT, value, output + to.first + RowStart(to.layout, y, z) + x,
                to.layout.size.x - x);
  }
}
#endif

// Adds the input's `row`, counted from the top of the run's reach, to each output that it reaches.
INLINE void AddRow(realN value, int row, Taps taps, realN sums[RUN]) {
#pragma unroll
  for (int each = 0; each < RUN; ++each) {
    const int distance = abs(row - RADIUS - each);
    if (distance <= RADIUS) sums[each] += taps.at[distance] * value;
  }
}

#if WANTED(ConvolveAlongY)
// The host swaps the sizes and pitches of y and z to convolve along z.
kernel void ConvolveAlongY(global const PIXEL* restrict input, Part from,
                           global RESULT* restrict output, Part to, Taps taps) {
  const int4 size = to.layout.size;
  const int x = get_global_id(0) * LANES, first_y = get_global_id(1) * RUN, z = get_global_id(2);
  if (x >= size.x || first_y >= size.y) return;
  const int height = from.layout.size.y, top = first_y - (size.y - height) / 2 - RADIUS;
  input += from.first + z * from.layout.slice_pitch;

  realN sums[RUN] = {0};
  // The common case has no branch between its loads, so they are all in flight together.
  if (top >= 0 && top + RUN + 2 * RADIUS <= height && x + LANES <= size.x) {
#pragma unroll
    for (int row = 0; row < RUN + 2 * RADIUS; ++row) {
      AddRow(ToReal(LOAD(input + (top + row) * from.layout.row_pitch + x)), row, taps, sums);
    }
  } else {
    UNROLL_ON_GPU
    for (int row = 0; row < RUN + 2 * RADIUS; ++row) {
      global const PIXEL* folded = input + Fold(top + row, height) * from.layout.row_pitch;
      AddRow(ToReal(LOAD_WITHIN(PIXEL, folded, x, size.x)), row, taps, sums);
    }
  }
#pragma unroll
  for (int each = 0; each < RUN; ++each) {
    if (first_y + each >= size.y) break;
    STORE_UP_TO(RESULT, ToResult(sums[each]),
                output + to.first + RowStart(to.layout, first_y + each, z) + x, size.x - x);
  }
}
#endif
