// The working fields: their layout, and what is done to them apart from forces and smoothing.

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

kernel void ImportField(Planes planes, global const float* restrict field, Layout layout,
                        global float* restrict working) {
  FOR_OWN_VOXELS(layout.size) {
    StoreField(LoadInterleaved(field, layout, x, y, z), working, planes, x, y, z);
  }
}

kernel void ExportField(Planes planes, global const float* restrict working,
                        global float* restrict field, Layout layout) {
  FOR_OWN_VOXELS(layout.size) {
    StoreInterleaved(LoadField(working, planes, x, y, z), field, layout, x, y, z);
  }
}

kernel void AddUpdate(Planes planes, global const float* restrict update,
                      global float* restrict field) {
  FOR_OWN_VOXELS(planes.layout.size) {
    const Triple sum = Plus(LoadField(field, planes, x, y, z), LoadField(update, planes, x, y, z));
    StoreField(sum, field, planes, x, y, z);
  }
}

// Takes the update times `scale` to e. If `square`, e becomes e(x) + e(x + e(x)), one step of
// scaling and squaring. If there is a `field`, the result is e(x) + field(x + e(x)).
kernel void ComposeUpdate(Planes planes, Sampler sampler, Matrix to_voxels,
                          global const float* restrict update, float scale, int square,
                          global const float* restrict field, global float* restrict result) {
  const long pitch = planes.component_pitch;
  FOR_OWN_VOXELS(planes.layout.size) {
    const Triple voxel = IndexOf(x + LANE_NUMBERS, y, z);
    Triple e = Times(LoadField(update, planes, x, y, z), scale);
    if (square) {
      const Triple index = Plus(voxel, Transform(to_voxels, e));
      e = Plus(e, Times(SampleField(update + MARGIN, sampler, pitch, index), scale));
    }
    if (field) {
      e = Plus(e,
               SampleField(field + MARGIN, sampler, pitch, Plus(voxel, Transform(to_voxels, e))));
    }
    StoreField(e, result, planes, x, y, z);
  }
}

// Sums over a work-item's voxels. Each stores its own, and their order is fixed, so the totals have
// the same bits on every run.
typedef struct {
  floatN squared_difference, squared_change, count;
  floatN largest_squared_change;
} Tally;

INLINE float4 Merge(float4 a, float4 b) { return (float4)(a.xyz + b.xyz, max(a.w, b.w)); }

INLINE void StoreTally(Tally tally, global float4* tallies) {
  float lanes[4][LANES];
  STORE(tally.squared_difference, lanes[0]);
  STORE(tally.squared_change, lanes[1]);
  STORE(tally.count, lanes[2]);
  STORE(tally.largest_squared_change, lanes[3]);
  float4 total = 0;
  for (int lane = 0; lane < LANES; ++lane) {
    total = Merge(total, (float4)(lanes[0][lane], lanes[1][lane], lanes[2][lane], lanes[3][lane]));
  }
  const size_t row = get_global_id(2) * get_global_size(1) + get_global_id(1);
  tallies[row * get_global_size(0) + get_global_id(0)] = total;
}

kernel void MergeTallies(global const float4* restrict tallies, long count,
                         global float4* restrict merged) {
  float4 total = 0;
#pragma unroll 4
  for (long at = get_global_id(0); at < count; at += get_global_size(0)) {
    total = Merge(total, tallies[at]);
  }
  merged[get_global_id(0)] = total;
}

kernel void MeasureUpdate(Planes planes, global const float* restrict update,
                          global float4* restrict tallies) {
  Tally tally = {0};
  FOR_OWN_VOXELS(planes.layout.size) {
    const Triple v = LoadField(update, planes, x, y, z);
    const floatN squared = x + LANE_NUMBERS < planes.layout.size.x ? Dot(v, v) : (floatN)0.0f;
    tally.largest_squared_change = max(tally.largest_squared_change, squared);
  }
  StoreTally(tally, tallies);
}
