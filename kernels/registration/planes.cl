// Working images and fields: packed floats, with each component a volume of its own. A value that
// is not finite marks a voxel as left out.
//
// MARGIN  unused floats around each working buffer, so that a load can overhang a row

#include "common/field.cl"

#ifndef MARGIN
#define MARGIN 32
#endif

typedef struct {
  Layout layout;  // Of the fixed image, and of each component.
  long component_pitch;
} Planes;

INLINE long VoxelAt(Planes planes, int x, int y, int z) {
  return MARGIN + RowStart(planes.layout, y, z) + x;
}

INLINE Triple LoadField(global const float* field, Planes planes, int x, int y, int z) {
  field += VoxelAt(planes, x, y, z);
  return (Triple){LOAD(field), LOAD(field + planes.component_pitch),
                  DIMENSION == 3 ? LOAD(field + 2 * planes.component_pitch) : (floatN)0.0f};
}

// For a buffer that the same launch writes: an overhang would read another work-item's row.
INLINE floatN ReloadPlane(global const float* plane, Planes planes, int x, int y, int z) {
  return LOAD_WITHIN(float, plane + VoxelAt(planes, 0, y, z), x, planes.layout.size.x);
}

INLINE Triple ReloadField(global const float* field, Planes planes, int x, int y, int z) {
  const long pitch = planes.component_pitch;
  return (Triple){ReloadPlane(field, planes, x, y, z), ReloadPlane(field + pitch, planes, x, y, z),
                  DIMENSION == 3 ? ReloadPlane(field + 2 * pitch, planes, x, y, z) : (floatN)0.0f};
}

INLINE void StorePlane(floatN value, global float* plane, Planes planes, int x, int y, int z) {
  STORE_UP_TO(float, value, plane + VoxelAt(planes, x, y, z), planes.layout.size.x - x);
}

INLINE void StoreField(Triple u, global float* field, Planes planes, int x, int y, int z) {
  StorePlane(u.x, field, planes, x, y, z);
  StorePlane(u.y, field + planes.component_pitch, planes, x, y, z);
  if (DIMENSION == 3) StorePlane(u.z, field + 2 * planes.component_pitch, planes, x, y, z);
}

// step + field(x + step)
INLINE Triple ComposeStep(global const float* field, Planes planes, Sampler sampler,
                          Matrix to_voxels, int x, int y, int z, Triple step) {
  const Triple index = Plus(IndexOf(x + LANE_NUMBERS, y, z), Transform(to_voxels, step));
  return Plus(step, SampleField(field + MARGIN, sampler, planes.component_pitch, index));
}

INLINE intN IsFinite(floatN value) { return fabs(value) < INFINITY; }
INLINE floatN FiniteOrZero(floatN value) { return IsFinite(value) ? value : (floatN)0.0f; }

// Not a number outside.
INLINE floatN SampleImage(global const float* image, Sampler sampler, Triple index) {
  intN inside;
  const Place place = Locate(index, sampler.layout.size, &inside);
  const floatN value = SampleLinear(image + MARGIN, sampler, place);
  return inside ? value : (floatN)NAN;
}

// One-sided, and doubled to match, where one neighbour is missing.
INLINE floatN AvailableDifference(floatN before, floatN centre, floatN after) {
  const floatN one_sided = 2.0f * (IsFinite(after) ? after - centre : centre - before);
  return IsFinite(after - before) ? after - before : FiniteOrZero(one_sided);
}

INLINE floatN WarpedDifference(global const float* centre, long pitch, int index, int size) {
  return AvailableDifference(index > 0 ? LOAD(centre - pitch) : (floatN)NAN, LOAD(centre),
                             index < size - 1 ? LOAD(centre + pitch) : (floatN)NAN);
}

INLINE Triple WarpedDifferences(global const float* centre, Layout layout, int x, int y, int z) {
  const intN xs = x + LANE_NUMBERS;
  return (Triple){AvailableDifference(xs > 0 ? LOAD(centre - 1) : (floatN)NAN, LOAD(centre),
                                      xs < layout.size.x - 1 ? LOAD(centre + 1) : (floatN)NAN),
                  WarpedDifference(centre, layout.row_pitch, y, layout.size.y),
                  WarpedDifference(centre, layout.slice_pitch, z, layout.size.z)};
}

// Of a plane whose floats only lend their bits.
INLINE floatN ByteOf(floatN word, int byte) {
  return CONVERT(float, (REINTERPRET(int, word) >> (8 * byte)) & 0xFF);
}
