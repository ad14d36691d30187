// Thirion's demons as ITK's DemonsRegistrationFilter computes it: smooth the field, then add the
// force that the fixed image's gradient and the intensity difference give.
//
// DIMENSION  2 or 3
// RADIUS     of the Gaussian, at most 3
// MARGIN     unused floats around each working buffer, so that a vector load can overhang a row

#include "common/lanes.cl"
#include "common/layout.cl"
#include "common/sample.cl"

#ifndef DIMENSION
#define DIMENSION 3
#define RADIUS 2
#define MARGIN 32
#define STRIP 256
#define ROWS 1
#define SLICES 1
#endif
#ifndef GROUP_X
#define GROUP_X 1
#define GROUP_Y 1
#endif

#include "registration/demons_force.cl"

#if LANES == 1
#include "registration/demons_gpu.cl"
#else
#include "registration/demons_cpu.cl"
#endif

// Copies an image of any pixel type and pitch into a working buffer of floats.
#define DEFINE_IMPORT(type)                                                                       \
  kernel void Import_##type(global const type* restrict image, Layout layout,                     \
                            global float* restrict working) {                                     \
    const int first = get_global_id(0) * LANES, y = get_global_id(1), z = get_global_id(2);       \
    if (y >= layout.size.y) return;                                                               \
    image += RowStart(layout, y, z);                                                              \
    working += MARGIN + ((long)z * layout.size.y + y) * layout.size.x;                            \
    for (int x = first; x < min(first + LANES, layout.size.x); ++x) working[x] = (float)image[x]; \
  }

DEFINE_IMPORT(uchar)
DEFINE_IMPORT(short)
DEFINE_IMPORT(ushort)
DEFINE_IMPORT(float)

// Writes the field as ITK stores it, with a voxel's components side by side.
kernel void ExportField(global const float* restrict working, long component_pitch,
                        global float* restrict field, Layout layout) {
  const int first = get_global_id(0) * LANES, y = get_global_id(1), z = get_global_id(2);
  if (y >= layout.size.y) return;
  working += MARGIN + ((long)z * layout.size.y + y) * layout.size.x;
  field += RowStart(layout, y, z);
  for (long x = first; x < min(first + LANES, layout.size.x); ++x) {
#pragma unroll
    for (int axis = 0; axis < DIMENSION; ++axis) {
      field[x * DIMENSION + axis] = working[axis * component_pitch + x];
    }
  }
}
