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

#if LANES == 16
// Three loads and some shuffles, in place of 48 loads.
INLINE Triple Deinterleave(global const float* vectors) {
  const floatN a = LOAD(vectors), b = LOAD(vectors + LANES);
  if (DIMENSION == 2)
    return (Triple){(floatN)(a.even, b.even), (floatN)(a.odd, b.odd), (floatN)0.0f};
  const floatN c = LOAD(vectors + 2 * LANES);
  return (Triple){(floatN)(a.s0369, a.scf, b.s258b, b.se, c.s147a, c.sd),
                  (floatN)(a.s147a, a.sd, b.s0369, b.scf, c.s258b, c.se),
                  (floatN)(a.s258b, a.se, b.s147a, b.sd, c.s0369, c.scf)};
}
#endif

INLINE Triple LoadInterleaved(global const float* field, Layout layout, int x, int y, int z) {
#if LANES == 16
  if (x + LANES <= layout.size.x)
    return Deinterleave(field + RowStart(layout, y, z) + (long)x * DIMENSION);
#endif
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
