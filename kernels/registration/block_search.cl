// Finds large motion by trying every shift of every block of the fixed image, and then lets
// neighbouring blocks agree. See SearchBlocks for the order of the kernels.
//
// Shifts are whole voxels. They are pooled in cubes of POOL a side, the labels, of which only the
// best is kept. A volume of costs holds all blocks for one label, then for the next, so the lanes
// of a vector, and neighbouring work-items, are neighbouring blocks.

#include "registration/planes.cl"

#define BLOCK 3
#define POOL 2
#define BLOCK_Z (DIMENSION == 3 ? BLOCK : 1)
#define POOL_Z (DIMENSION == 3 ? POOL : 1)
#define FEATURES 6

// A cost is one minus a correlation, in these units. Below it, bits name the pool's best shift.
#define COST_UNIT 2048.0f
#define SHIFT_BITS 3
// For each voxel of a shift, so that where nothing matches nothing moves.
#define SHIFT_COST 1e-3f

typedef struct {
  int4 voxels;
  int4 blocks;
  int4 reach;       // A shift runs from -reach, in reach + 1 labels.
  int block_pitch;  // The number of blocks, rounded up to whole vectors.
} Search;

// A row of features is dealt out into BLOCK runs, so that the same voxel of neighbouring blocks
// lies side by side. The edge voxel repeats for `reach` voxels before the row, and as far as need
// be after.
INLINE int RunLength(Search search) {
  return search.blocks.x + (2 * search.reach.x + POOL) / BLOCK + 1;
}

INLINE long FeatureAt(Search search, int feature, int x, int y, int z) {
  const int4 size = search.voxels;
  const long row =
      ((long)feature * size.z + clamp(z, 0, size.z - 1)) * size.y + clamp(y, 0, size.y - 1);
  return MARGIN + (row * BLOCK + x % BLOCK) * RunLength(search) + x / BLOCK;
}

#if WANTED(DealFeatures)
// Of 255 levels. A fixed descriptor that varies less than this has little say. Warped ones all get
// one length, so that no other can match a descriptor better than its equal does.
#define FLAT_SPREAD 8.0f
#define LEAST_SPREAD 0.01f

// Averages the opposite pairs of a MIND-SSC descriptor (see register_mind.cl), and scales the six
// that are left so that their product with another's is a correlation. Absent voxels get zeros.
kernel void DealFeatures(Search search, Planes planes, global const float* restrict pair, int plane,
                         global const float* restrict words, global float* restrict features) {
  const int length = RunLength(search);
  const float flat = plane == 0 ? FLAT_SPREAD : LEAST_SPREAD;
  FOR_OWN_VOXELS((int4)(length, search.voxels.y * BLOCK, search.voxels.z, 0)) {
    const intN xs =
        ClampIndex((x + LANE_NUMBERS) * BLOCK + y % BLOCK - search.reach.x, search.voxels.x - 1);
    const long row = VoxelAt(planes, 0, y / BLOCK, z);
    floatN values[FEATURES], mean = 0.0f, squares = FEATURES * flat * flat;
#pragma unroll
    for (int each = 0; each < FEATURES; ++each) {
      const floatN word = GATHER(float, words + each / 2 * planes.component_pitch + row, xs);
      values[each] = 0.5f * (ByteOf(word, each % 2 * 2) + ByteOf(word, each % 2 * 2 + 1));
      mean += values[each] / FEATURES;
    }
#pragma unroll
    for (int each = 0; each < FEATURES; ++each)
      squares += (values[each] - mean) * (values[each] - mean);
    // A block beyond the moving image must not be drawn into it by a chance match.
    intN present = IsFinite(GATHER(float, pair + planes.component_pitch + row, xs));
    if (plane == 0) present &= IsFinite(GATHER(float, pair + row, xs));
    const floatN scale = present ? rsqrt(squares) : (floatN)0.0f;
#pragma unroll
    for (int each = 0; each < FEATURES; ++each) {
      STORE_UP_TO(float, (values[each] - mean) * scale,
                  features + FeatureAt(search, each, y % BLOCK, y / BLOCK, z) + x, length - x);
    }
  }
}
#endif

INLINE intN PoolShift(intN shift, int axis) { return (shift >> axis) & 1; }

// Adds the products of a row of each block with a row of the warped image, for both shifts along x.
INLINE void CorrelateRows(global const float* fixed, global const float* warped,
                          const int fixed_at[BLOCK], const int warped_at[BLOCK + 1],
                          floatN sums[POOL]) {
#pragma unroll
  for (int x = 0; x < BLOCK; ++x) {
    const floatN value = LOAD(fixed + fixed_at[x]);
#pragma unroll
    for (int shift = 0; shift < POOL; ++shift)
      sums[shift] += value * LOAD(warped + warped_at[x + shift]);
  }
}

#if WANTED(CostLabels)
kernel void CostLabels(Search search, global const float* restrict fixed,
                       global const float* restrict warped, global ushort* restrict costs) {
  const int4 blocks = search.blocks, labels = search.reach + 1;
  const int x = get_global_id(0) * LANES, row = get_global_id(1), label = get_global_id(2);
  if (x >= blocks.x || row >= blocks.y * blocks.z) return;
  const int y = row % blocks.y * BLOCK, z = row / blocks.y * BLOCK;
  const int4 first = POOL * (int4)(label % labels.x, label / labels.x % labels.y,
                                   label / (labels.x * labels.y), 0) -
                     search.reach;

  int fixed_at[BLOCK], warped_at[BLOCK + 1];
#pragma unroll
  for (int at = 0; at <= BLOCK; ++at) {
    if (at < BLOCK) fixed_at[at] = FeatureAt(search, 0, search.reach.x + at, 0, 0) - MARGIN + x;
    warped_at[at] = FeatureAt(search, 0, search.reach.x + first.x + at, 0, 0) - MARGIN + x;
  }
  floatN sums[POOL_Z * POOL][POOL] = {{0}};
  for (int feature = 0; feature < FEATURES; ++feature) {
#pragma unroll
    for (int inner = 0; inner < BLOCK_Z * BLOCK; ++inner) {
      const int own_y = y + inner % BLOCK, own_z = z + inner / BLOCK;
#pragma unroll
      for (int shift = 0; shift < POOL_Z * POOL; ++shift) {
        CorrelateRows(fixed + FeatureAt(search, feature, 0, own_y, own_z),
                      warped + FeatureAt(search, feature, 0, own_y + first.y + shift % POOL,
                                         own_z + first.z + shift / POOL),
                      fixed_at, warped_at, sums[shift]);
      }
    }
  }
  intN best = USHRT_MAX;
#pragma unroll
  for (int shift = 0; shift < POOL_Z * POOL * POOL; ++shift) {
    const int length = abs(first.x + shift % POOL) + abs(first.y + shift / POOL % POOL) +
                       abs(first.z + shift / (POOL * POOL));
    const floatN cost =
        1.0f + SHIFT_COST * length - sums[shift / POOL][shift % POOL] / (BLOCK_Z * BLOCK * BLOCK);
    best = min(best, CONVERT(int, cost* COST_UNIT) << SHIFT_BITS | shift);
  }
  STORE_UP_TO(ushort, CONVERT(ushort, best),
              costs + (long)label * search.block_pitch + row * blocks.x + x, blocks.x - x);
}
#endif

INLINE int LabelCount(Search search) {
  return (search.reach.x + 1) * (search.reach.y + 1) * (search.reach.z + 1);
}

#if WANTED(Believe)
// A block's own cost of each label, and `trust` times the mean of what its neighbours say of it.
kernel void Believe(Search search, global const ushort* restrict costs,
                    global const ushort* restrict messages, float trust,
                    global ushort* restrict beliefs) {
  const int block = get_global_id(0) * LANES, line = search.reach.x + 1;
  if (block >= search.block_pitch) return;
  const int4 size = search.blocks;
  const intN own = ClampIndex(block + LANE_NUMBERS, size.x * size.y * size.z - 1);
  const intN place[3] = {own % size.x, own / size.x % size.y, own / (size.x * size.y)};
  const int last[3] = {size.x - 1, size.y - 1, size.z - 1}, pitch[3] = {1, size.x, size.x * size.y};
  for (int label = get_global_id(1) * line; label < (get_global_id(1) + 1) * line; ++label) {
    const long first = (long)label * search.block_pitch;
    intN heard = 0;
#pragma unroll
    for (int each = 0; each < 2 * DIMENSION; ++each) {
      const int axis = each / 2;
      const intN other =
          own +
          pitch[axis] * (ClampIndex(place[axis] + each % 2 * 2 - 1, last[axis]) - place[axis]);
      if (messages) heard += CONVERT(int, GATHER(ushort, messages + first, other));
    }
    const intN belief = (CONVERT(int, LOAD(costs + first + block)) >> SHIFT_BITS) +
                        CONVERT(int, CONVERT(float, heard) * (trust / (2 * DIMENSION)));
    STORE(CONVERT(ushort, belief), beliefs + first + block);
  }
}
#endif

#if WANTED(ChooseLabels)
// Each block's lowest belief, and the displacement that it stands for.
kernel void ChooseLabels(Search search, global const ushort* restrict costs,
                         global const ushort* restrict beliefs, Matrix to_physical, Planes planes,
                         global int* restrict lowest, global float* restrict field) {
  const int block = get_global_id(0) * LANES;
  if (block >= search.block_pitch) return;
  intN least = INT_MAX, chosen = 0;
#pragma unroll 8
  for (int label = 0; label < LabelCount(search); ++label) {
    const intN belief = CONVERT(int, LOAD(beliefs + (long)label * search.block_pitch + block));
    chosen = belief < least ? (intN)label : chosen;
    least = min(least, belief);
  }
  STORE(least, lowest + block);
  const intN at = chosen * search.block_pitch + block + LANE_NUMBERS;
  const intN shift = CONVERT(int, GATHER(ushort, costs, at));
  const int4 labels = search.reach + 1;
  const Triple voxels = {
      CONVERT(float, chosen % labels.x * POOL + PoolShift(shift, 0) - search.reach.x),
      CONVERT(float, chosen / labels.x % labels.y * POOL + PoolShift(shift, 1) - search.reach.y),
      CONVERT(float, chosen / (labels.x * labels.y) * POOL + PoolShift(shift, 2) - search.reach.z)};
  const Triple u = Transform(to_physical, voxels);
  field += MARGIN + block;
  STORE(u.x, field);
  STORE(u.y, field + planes.component_pitch);
  STORE(u.z, field + 2 * planes.component_pitch);
}
#endif

#if WANTED(SpreadBeliefs)
// Turns beliefs into messages, one axis of the labels at a time: what a neighbour's label costs
// this block, if it pays `slope` for each label that lies between them, and `most` for any jump.
kernel void SpreadBeliefs(Search search, int count, int pitch, global const int* restrict lowest,
                          float slope, float most, global ushort* restrict beliefs) {
  const int block = get_global_id(0) * LANES, line = get_global_id(1);
  if (block >= search.block_pitch) return;
  const long step = (long)pitch * search.block_pitch;
  beliefs += (long)(line / pitch * pitch * count + line % pitch) * search.block_pitch + block;
  const intN base = lowest ? LOAD(lowest + block) : (intN)0;
  const int rise = slope * COST_UNIT;
  const intN ceiling = (int)(most * COST_UNIT);
  intN running = ceiling;
  for (int at = 0; at < count; ++at) {
    running = min(min(running + rise, ceiling), CONVERT(int, LOAD(beliefs + at * step)) - base);
    STORE(CONVERT(ushort, running), beliefs + at * step);
  }
  for (int at = count - 2; at >= 0; --at) {
    running = min(running + rise, CONVERT(int, LOAD(beliefs + at * step)));
    STORE(CONVERT(ushort, running), beliefs + at * step);
  }
}
#endif
