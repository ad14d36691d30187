// Displacement fields of floats, with DIMENSION components.

#include "common/sample.cl"

#ifndef DIMENSION
#define DIMENSION 3
#endif

// Reads a field as ITK stores it, with a voxel's components side by side.
INLINE Triple GatherInterleaved(global const float* field, Layout layout, intN x, int y, int z) {
  const longN at = CONVERT(long, x) * DIMENSION;
  field += RowStart(layout, y, z);
  return (Triple){GATHER(float, field, at), GATHER(float, field + 1, at),
                  DIMENSION == 3 ? GATHER(float, field + 2, at) : (floatN)0.0f};
}

INLINE Triple LoadInterleaved(global const float* field, Layout layout, int x, int y, int z) {
  return GatherInterleaved(field, layout, ClampIndex(x + LANE_NUMBERS, layout.size.x - 1), y, z);
}

INLINE void StoreInterleaved(Triple u, global float* field, Layout layout, int x, int y, int z) {
  float components[3][LANES];
  STORE(u.x, components[0]);
  STORE(u.y, components[1]);
  STORE(u.z, components[2]);
  field += RowStart(layout, y, z) + (long)x * DIMENSION;
  for (int lane = 0; lane < min(LANES, layout.size.x - x); ++lane) {
#pragma unroll
    for (int axis = 0; axis < DIMENSION; ++axis)
      field[lane * DIMENSION + axis] = components[axis][lane];
  }
}

#if !USE_DOUBLE
// Looks up a field whose components are `component_pitch` apart. Its edge extends without limit.
INLINE Triple SampleField(global const PIXEL* field, Sampler sampler, long component_pitch,
                          Triple index) {
  const Place place = PlaceOf(OntoGrid(index, sampler.layout.size));
  return (Triple){
      SampleLinear(field, sampler, place), SampleLinear(field + component_pitch, sampler, place),
      DIMENSION == 3 ? SampleLinear(field + 2 * component_pitch, sampler, place) : (floatN)0.0f};
}
#endif
