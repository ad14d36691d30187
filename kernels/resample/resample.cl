// Resamples an image through an affine map or a displacement field.
//
// A work-item covers LANES x ROWS x SLICES output voxels, and a group makes a compact brick of
// them. A turned brick still reads a compact part of the input, which stays in the first cache.
//
// METHOD  one of the four below. COPY is NEAREST between equal types, and keeps every bit.

#define NEAREST 0
#define LINEAR 1
#define CUBIC 2
#define COPY 3

#include "common/field.cl"

#ifndef METHOD
#define METHOD LINEAR
#define ROWS 1
#define SLICES 1
#endif

#if METHOD == CUBIC
#include "resample/cubic.cl"
#endif

// Positions are fixed-point numbers. Floats would blur the far end of a long axis, and would put
// voxels on the wrong side of a tie or of the image's edge.
#define FRACTION_BITS 32
#define HALF_VOXEL (1L << (FRACTION_BITS - 1))

// Each row gives one input coordinate of an output voxel. Half a voxel is added, so that the whole
// part is the nearest voxel.
typedef struct {
  long4 rows[3];
} FixedPointMap;

INLINE intN WholePart(longN position) { return CONVERT(int, position >> FRACTION_BITS); }

INLINE Coordinate Split(longN position) {
  position -= HALF_VOXEL;
  return (Coordinate){WholePart(position), CONVERT(REAL, CONVERT(uint, position)) * 0x1p-32f};
}

INLINE intN IsWithin(intN index, int size) { return REINTERPRET(uint, index) < (uint)size; }

INLINE pixelN SampleNearest(global const PIXEL* image, Layout layout, intN x, intN y, intN z) {
  const int4 last = layout.size - 1;
  const offsetN at =
      OffsetOf(layout, ClampIndex(x, last.x), ClampIndex(y, last.y), ClampIndex(z, last.z));
  return GATHER(PIXEL, image, at);
}

// A CPU's own prefetcher cannot follow turned rows, so each brick fetches for the next along x,
// whose input lies `ahead`. One corner a look-up is enough, since neighbours fetch the others.
INLINE void PrefetchNextBrick(global const PIXEL* input, Layout layout, intN x, intN y, intN z,
                              long ahead) {
#if CAN_PREFETCH && !THROUGH_FIELD
  OFFSET at[LANES];
  STORE(OffsetOf(layout, x, y, z), at);
#pragma unroll
  for (int lane = 0; lane < LANES; ++lane) PREFETCH(input + ahead + at[lane]);
#endif
}

INLINE resultN ResampleAt(global const PIXEL* input, Sampler sampler, longN px, longN py, longN pz,
                          long ahead, RESULT fill) {
  const int4 size = sampler.layout.size;
  const intN x = WholePart(px), y = WholePart(py), z = WholePart(pz);
  const intN inside = IsWithin(x, size.x) & IsWithin(y, size.y) & IsWithin(z, size.z);
  if (!ANY(inside)) return fill;
  PrefetchNextBrick(input, sampler.layout, x & inside, y & inside, z & inside, ahead);
  const Place place = {Split(px), Split(py), Split(pz)};
#if METHOD == COPY
  const resultN value = SampleNearest(input, sampler.layout, x, y, z);
#elif METHOD == NEAREST
  const resultN value = ToResult(ToReal(SampleNearest(input, sampler.layout, x, y, z)));
#elif METHOD == LINEAR
  const resultN value = ToResult(SampleLinear(input, sampler, place));
#else
  const resultN value = ToResult(SampleCubic(input, sampler, place, inside));
#endif
  return PickResult(inside, value, (resultN)fill);
}

INLINE longN PositionOf(long4 row, int x, int y, int z) {
  return row.x * CONVERT(long, LANE_NUMBERS) + (row.x * x + row.y * y + row.z * z + row.w);
}

// In values of the input.
INLINE long StepToNextBrick(FixedPointMap map, Layout input) {
  const long4 voxels =
      (long4)(map.rows[0].x, map.rows[1].x, map.rows[2].x, 0) * (long)LANES >> FRACTION_BITS;
  return voxels.x + voxels.y * input.row_pitch + voxels.z * input.slice_pitch;
}

// A shift that is longer than any axis, or not a number, leads outside.
INLINE longN Shifted(longN position, floatN voxels) {
  const float longest = 0x1p30f;
  const floatN safe = fabs(voxels) < longest ? voxels : (floatN)-longest;
#if LANES == 1
  return position + CONVERT(long, safe * 0x1p32f);
#else
  // Most CPUs convert vectors of floats to ints only.
  const intN whole = CONVERT(int, safe);
  const intN part = CONVERT(int, (safe - CONVERT(float, whole)) * 0x1p31f);
  return position + (CONVERT(long, whole) << FRACTION_BITS) + (CONVERT(long, part) << 1);
#endif
}

// Whether both ends of a run of SLICES steps, and so all of it, lie between two voxels of an axis.
INLINE intN StaysInterior(longN position, long step, int size, int blend) {
  return IsWithin(Split(position).cell, size - blend) &
         IsWithin(Split(position + (SLICES - 1) * step).cell, size - blend);
}

// Most runs are clear of the input's edges, and need no tests. Returns whether this one is.
INLINE bool ResampleInterior(global const PIXEL* input, Sampler sampler, longN px, longN py,
                             longN pz, long4 step, global RESULT* output, long pitch, long ahead) {
  const int4 size = sampler.layout.size;
  const intN interior = StaysInterior(px, step.x, size.x, BLEND_X) &
                        StaysInterior(py, step.y, size.y, sampler.blend.y) &
                        StaysInterior(pz, step.z, size.z, 1);
  if (!sampler.blend.z || ANY(interior == 0)) return false;
  UNROLL_ON_GPU
  for (int slice = 0; slice < SLICES; ++slice, px += step.x, py += step.y, pz += step.z) {
    const Coordinate x = Split(px), y = Split(py), z = Split(pz);
    PrefetchNextBrick(input, sampler.layout, x.cell, y.cell, z.cell, ahead);
    PREFETCH(output + slice * pitch + LANES + (LANES - 1));  // The end of the next brick's row.
    STORE(ToResult(BlendCorners(input, sampler, x, y, z)), output + slice * pitch);
  }
  return true;
}

// With THROUGH_FIELD, each position is shifted by the field's vector for that voxel.
kernel void Resample(global const PIXEL* restrict input, long input_start, Sampler sampler,
                     global RESULT* restrict output, long output_start, Layout layout, RESULT fill,
                     FixedPointMap map, global const float* restrict field, long field_start,
                     Layout field_layout, Matrix to_voxels) {
  input += input_start, output += output_start, field += field_start;
  const int4 size = layout.size;
  const int x = get_global_id(0) * LANES;
  const int first_y = get_global_id(1) * ROWS;
  const int first_z = get_group_id(2) * get_local_size(2) * SLICES + get_local_id(2);
  const int z_step = get_local_size(2);
  if (x >= size.x || first_z >= size.z) return;
  const long4 step = (long4)(map.rows[0].z, map.rows[1].z, map.rows[2].z, 0) * (long)z_step;
  const long ahead = StepToNextBrick(map, sampler.layout);

  for (int y = first_y; y < min(first_y + ROWS, size.y); ++y) {
    longN px = PositionOf(map.rows[0], x, y, first_z);
    longN py = PositionOf(map.rows[1], x, y, first_z);
    longN pz = PositionOf(map.rows[2], x, y, first_z);
#if METHOD == LINEAR && !THROUGH_FIELD
    if (x + LANES <= size.x && first_z + (SLICES - 1) * z_step < size.z &&
        ResampleInterior(input, sampler, px, py, pz, step,
                         output + RowStart(layout, y, first_z) + x, z_step * layout.slice_pitch,
                         ahead)) {
      continue;
    }
#endif
    for (int slice = 0, z = first_z; slice < SLICES && z < size.z; ++slice, z += z_step) {
#if THROUGH_FIELD
      const Triple shift = Transform(to_voxels, LoadInterleaved(field, field_layout, x, y, z));
      const resultN value = ResampleAt(input, sampler, Shifted(px, shift.x), Shifted(py, shift.y),
                                       Shifted(pz, shift.z), ahead, fill);
#else
      const resultN value = ResampleAt(input, sampler, px, py, pz, ahead, fill);
#endif
      STORE_UP_TO(RESULT, value, output + RowStart(layout, y, z) + x, size.x - x);
      px += step.x, py += step.y, pz += step.z;
    }
  }
}
