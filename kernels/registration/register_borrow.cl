// Lets a voxel take over the displacement of a distant one, where that matches better. Small steps
// cannot do this: they leave a wide ramp where an organ slides along a wall.

INLINE Triple Borrowed(global const float* field, Planes planes, int4 reach, int x, int y, int z) {
  const int4 last = planes.layout.size - 1;
  const intN xs = ClampIndex(x + reach.x + LANE_NUMBERS, last.x);
  field += VoxelAt(planes, 0, clamp(y + reach.y, 0, last.y), clamp(z + reach.z, 0, last.z));
  const long pitch = planes.component_pitch;
  return (Triple){GATHER(float, field, xs), GATHER(float, field + pitch, xs),
                  DIMENSION == 3 ? GATHER(float, field + 2 * pitch, xs) : (floatN)0.0f};
}

#if WANTED(Warp)
// By the displacement that lies `reach` voxels away, if there is a field.
kernel void Warp(Level level, global const float* restrict moving,
                 global const float* restrict field, int4 reach, global float* restrict pair) {
  FOR_OWN_VOXELS(level.planes.layout.size) {
    const Triple u = field ? Borrowed(field, level.planes, reach, x, y, z) : Spread(0.0f);
    StoreWarped(moving, pair, level, x, y, z, u);
  }
}
#endif

#if PASS == BORROW_PASS
// Less than this gain in merit is chance. A region in 2D has far fewer voxels.
#define LEAST_GAIN (DIMENSION == 3 ? 0.01f : 0.05f)

// `best` is a field, and then a plane with its gain. The first offer finds neither.
INLINE void KeepBest(Level level, global const float* field, int4 reach, int first,
                     global float* best, int x, int y, int z, floatN gain) {
  const Planes planes = level.planes;
  global float* records = best + DIMENSION * planes.component_pitch;
  const floatN record = first ? (floatN)LEAST_GAIN : ReloadPlane(records, planes, x, y, z);
  const Triple kept = ReloadField(first ? field : best, planes, x, y, z);
  StoreField(PickTriple(gain > record, Borrowed(field, planes, reach, x, y, z), kept), best, planes,
             x, y, z);
  StorePlane(max(gain, record), records, planes, x, y, z);
}

// The inputs are the merits (see register_mind.cl) of the field as it is, and of the borrowed one.
#define PASS_PARAMETERS                                                                   \
  Level problem, global const float *restrict before, global const float *restrict field, \
      int4 reach, int first, global float *restrict best
#define INPUTS 2
#define CHANNELS 1
#define CHANNEL(inputs, channel) FiniteOrZero((inputs)[1] - (inputs)[0])
#define FINISH_SMOOTHED(x, y, z, smoothed, tally) \
  KeepBest(problem, field, reach, first, best, x, y, z, (smoothed)[0])
#endif
