// The working fields: their layout, and the way from and to ITK's.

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

INLINE void StoreField(Triple u, global float* field, Planes planes, int x, int y, int z) {
  const int count = planes.layout.size.x - x;
  field += VoxelAt(planes, x, y, z);
  STORE_UP_TO(float, u.x, field, count);
  STORE_UP_TO(float, u.y, field + planes.component_pitch, count);
  if (DIMENSION == 3) STORE_UP_TO(float, u.z, field + 2 * planes.component_pitch, count);
}

#if WANTED(ImportField)
kernel void ImportField(Planes planes, global const float* restrict field, Layout layout,
                        global float* restrict working) {
  FOR_OWN_VOXELS(layout.size) {
    StoreField(LoadInterleaved(field, layout, x, y, z), working, planes, x, y, z);
  }
}
#endif

#if WANTED(ExportField)
kernel void ExportField(Planes planes, global const float* restrict working,
                        global float* restrict field, Layout layout) {
  FOR_OWN_VOXELS(layout.size) {
    StoreInterleaved(LoadField(working, planes, x, y, z), field, layout, x, y, z);
  }
}
#endif
