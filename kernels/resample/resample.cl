// Resamples an image through an affine map or a displacement field, in the image's own pixel type.
//
// A work-item covers LANES x ROWS x SLICES output voxels, and a group makes a compact brick of
// them. A turned brick still reads a compact part of the input, which stays in the first cache.
//
// INTEGER_PIXEL  whether results are rounded
// NEAREST        1 for the nearest voxel, 0 for linear interpolation

#include "common/lanes.cl"
#include "common/layout.cl"
#include "common/sample.cl"

#ifndef ROWS
#define ROWS 1
#define SLICES 1
#define INTEGER_PIXEL 0
#define NEAREST 0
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
  return (Coordinate){WholePart(position), CONVERT(float, CONVERT(uint, position)) * 0x1p-32f};
}

INLINE intN IsWithin(intN index, int size) { return REINTERPRET(uint, index) < (uint)size; }

// An interpolated value lies between its neighbours, so it needs no saturation.
INLINE pixelN ToPixel(floatN value) {
#if INTEGER_PIXEL
  return CONVERT(PIXEL, CONVERT(int, RINT(value)));
#else
  return value;
#endif
}

INLINE pixelN ResampleAt(global const PIXEL* input, Sampler sampler, longN px, longN py, longN pz,
                         float fill) {
  const int4 size = sampler.layout.size;
  const intN x = WholePart(px), y = WholePart(py), z = WholePart(pz);
  const intN inside = IsWithin(x, size.x) & IsWithin(y, size.y) & IsWithin(z, size.z);
  if (!ANY(inside)) return ToPixel(fill);
#if NEAREST
  const floatN value = CONVERT(float, SampleNearest(input, sampler.layout, x, y, z));
#else
  const floatN value = SampleLinear(input, sampler, Split(px), Split(py), Split(pz));
#endif
  return ToPixel(inside ? value : (floatN)fill);
}

INLINE longN PositionOf(long4 row, int x, int y, int z) {
  return row.x * CONVERT(long, LANE_NUMBERS) + (row.x * x + row.y * y + row.z * z + row.w);
}

kernel void ResampleAffine(global const PIXEL* restrict input, Sampler sampler,
                           global PIXEL* restrict output, Layout layout, FixedPointMap map,
                           float fill) {
  const int x = get_global_id(0) * LANES;
  const int first_y = get_global_id(1) * ROWS;
  const int first_z = get_group_id(2) * get_local_size(2) * SLICES + get_local_id(2);
  const int z_step = get_local_size(2);
  if (x >= layout.size.x) return;

  for (int y = first_y; y < min(first_y + ROWS, layout.size.y); ++y) {
    longN px = PositionOf(map.rows[0], x, y, first_z);
    longN py = PositionOf(map.rows[1], x, y, first_z);
    longN pz = PositionOf(map.rows[2], x, y, first_z);
    for (int slice = 0, z = first_z; slice < SLICES && z < layout.size.z; ++slice, z += z_step) {
      const pixelN value = ResampleAt(input, sampler, px, py, pz, fill);
      STORE_UP_TO(PIXEL, value, output + RowStart(layout, y, z) + x, layout.size.x - x);
      px += map.rows[0].z * z_step;
      py += map.rows[1].z * z_step;
      pz += map.rows[2].z * z_step;
    }
  }
}

// The field has `components` interleaved floats a voxel. A work-item covers LANES voxels.
kernel void ResampleThroughField(global const PIXEL* restrict input, Sampler sampler,
                                 global const float* restrict field, Layout field_layout,
                                 int components, global PIXEL* restrict output, Layout layout,
                                 DisplacedMap map, float fill) {
  const int x = get_global_id(0) * LANES, y = get_global_id(1), z = get_global_id(2);
  if (x >= layout.size.x || y >= layout.size.y || z >= layout.size.z) return;

  const intN xs = ClampIndex(x + LANE_NUMBERS, layout.size.x - 1);
  const longN at = CONVERT(long, xs) * components;
  field += RowStart(field_layout, y, z);
  const floatN ux = GATHER(float, field, at);
  const floatN uy = GATHER(float, field + 1, at);
  const floatN uz = components == 3 ? GATHER(float, field + 2, at) : (floatN)0.0f;
  intN inside;
  const floatN sample = SampleDisplaced(input, sampler, map, xs, y, z, ux, uy, uz, &inside);
  const pixelN value = ToPixel(inside ? sample : (floatN)fill);
  STORE_UP_TO(PIXEL, value, output + RowStart(layout, y, z) + x, layout.size.x - x);
}
