// The force of MIND-SSC (Heinrich et al., MICCAI 2013), which compares how each image resembles
// itself: between the patches around each two face neighbours of a voxel that touch.
//
// There are 12 such pairs. A pair and its opposite lie along the same diagonal, so only half as
// many images of patch distances are made: for each two axes a and b, a rising one, from a voxel to
// +a +b, and a falling one, from +a to +b. A word holds the four pairs of two axes, a byte each. In
// 2D a step along z stays in place, so that two of the words compare along x and y.

#define WORDS 3
#define BYTES 4
#define VALUES (WORDS * BYTES)
#define BRIGHTEST 255.0f
// Far below this mean squared distance a patch counts as flat, and so does a descriptor whose
// values, from 0 to 1, spread far less than this.
#define FLAT_DISTANCE 1e-4f
#define FLAT_SPREAD 1e-2f
// Makes the force about as strong as that of local correlation.
#define DESCRIPTOR_WEIGHT (4.0f / (VALUES * BRIGHTEST * BRIGHTEST))

typedef VECTOR(uint) uintN;

// Any neighbour, with the edge voxel repeated. The step along x is at most 1.
INLINE floatN Nearby(global const float* plane, Level level, int x, int y, int z, int4 step) {
  const int4 last = level.planes.layout.size - 1;
  y = clamp(y + step.y, 0, last.y);
  z = clamp(z + step.z, 0, last.z);
  return Neighbour(plane, level, x, y, z, 0, step.x);
}

INLINE int4 FirstAxis(int word) { return (int4)(word == 0, word == 1, word == 2, 0); }
INLINE int4 SecondAxis(int word) { return FirstAxis((word + 1) % 3); }

#if WANTED(DiagonalDifferences)
kernel void DiagonalDifferences(Level level, global const float* restrict pair, int plane,
                                int rising, global float* restrict squares) {
  pair += plane * level.planes.component_pitch;
  FOR_OWN_VOXELS(level.planes.layout.size) {
#pragma unroll
    for (int word = 0; word < WORDS; ++word) {
      const int4 a = FirstAxis(word), b = SecondAxis(word);
      const floatN d =
          rising ? Nearby(pair, level, x, y, z, a + b) - LoadPlane(pair, level, 0, x, y, z)
                 : Nearby(pair, level, x, y, z, b) - Nearby(pair, level, x, y, z, a);
      StorePlane(FiniteOrZero(d * d), squares + word * level.planes.component_pitch, level.planes,
                 x, y, z);
    }
  }
}
#endif

#if WANTED(Describe)
// Words are kept as the bits of floats, so that they load as planes do.
kernel void Describe(Level level, global const float* restrict rising,
                     global const float* restrict falling, global float* restrict words) {
  const long pitch = level.planes.component_pitch;
  FOR_OWN_VOXELS(level.planes.layout.size) {
    floatN distances[WORDS][BYTES], mean = 0.0f;
#pragma unroll
    for (int word = 0; word < WORDS; ++word) {
      const int4 a = FirstAxis(word), b = SecondAxis(word);
      floatN* four = distances[word];
      four[0] = Nearby(rising + word * pitch, level, x, y, z, -a);
      four[1] = Nearby(rising + word * pitch, level, x, y, z, -b);
      four[2] = LoadPlane(falling, level, word, x, y, z);
      four[3] = Nearby(falling + word * pitch, level, x, y, z, -a - b);
      mean += (four[0] + four[1] + four[2] + four[3]) * (1.0f / VALUES);
    }
    const floatN rate = -1.0f / (mean + FLAT_DISTANCE);
#pragma unroll
    for (int word = 0; word < WORDS; ++word) {
      uintN packed = 0;
#pragma unroll
      for (int byte = 0; byte < BYTES; ++byte) {
        const floatN likeness = native_exp(distances[word][byte] * rate);
        packed |= REINTERPRET(uint, CONVERT(int, likeness* BRIGHTEST + 0.5f)) << (uint)(8 * byte);
      }
      StorePlane(REINTERPRET(float, packed), words + word * pitch, level.planes, x, y, z);
    }
  }
}
#endif

// How much the word's descriptors grow along an axis, each weighed by its mismatch.
INLINE floatN WeighedGrowth(global const float* words, Level level, int x, int y, int z, int axis,
                            const floatN mismatch[BYTES]) {
  const floatN before = Neighbour(words, level, x, y, z, axis, -1);
  const floatN after = Neighbour(words, level, x, y, z, axis, 1);
  floatN sum = 0.0f;
#pragma unroll
  for (int byte = 0; byte < BYTES; ++byte) {
    sum += mismatch[byte] * (ByteOf(after, byte) - ByteOf(before, byte));
  }
  return sum;
}

// Sums over a voxel's two descriptors, of their values and their products.
typedef struct {
  floatN f, w, ff, ww, fw;
} Products;

INLINE Products ProductsOf(global const float* fixed, global const float* warped, Level level,
                           int x, int y, int z) {
  Products sums = {0};
#pragma unroll
  for (int each = 0; each < VALUES; ++each) {
    const floatN f = ByteOf(LoadPlane(fixed, level, each / BYTES, x, y, z), each % BYTES);
    const floatN w = ByteOf(LoadPlane(warped, level, each / BYTES, x, y, z), each % BYTES);
    sums = (Products){sums.f + f, sums.w + w, sums.ff + f * f, sums.ww + w * w, sums.fw + f * w};
  }
  return sums;
}

#if WANTED(ScoreDescriptors)
// Tallies the descriptors' correlation, which is 0 for unrelated images. A plane of `merits` gets
// what the force climbs, by which air matches air and not the tissue that its noise resembles.
kernel void ScoreDescriptors(Level level, global const float* restrict pair,
                             global const float* restrict fixed,
                             global const float* restrict warped, global float* restrict merits,
                             int plane, global float4* restrict tallies) {
  const float flat = FLAT_SPREAD * FLAT_SPREAD * BRIGHTEST * BRIGHTEST * VALUES;
  Tally tally = {0};
  FOR_OWN_VOXELS(level.planes.layout.size) {
    const Products sums = ProductsOf(fixed, warped, level, x, y, z);
    const intN present = BothPresent(pair, level, x, y, z);
    const floatN merit = DESCRIPTOR_WEIGHT * (2.0f * sums.fw - sums.ff - sums.ww);
    StorePlane(present ? merit : (floatN)NAN, merits + plane * level.planes.component_pitch,
               level.planes, x, y, z);
    AddWhere(present,
             Correlation(sums.ff - sums.f * sums.f / VALUES, sums.ww - sums.w * sums.w / VALUES,
                         sums.fw - sums.f * sums.w / VALUES, flat),
             &tally);
  }
  StoreTally(tally, tallies);
}
#endif

#if WANTED(DescriptorForce)
// Follows the mean of the two images' gradients, as symmetric demons does.
kernel void DescriptorForce(Level level, global const float* restrict pair,
                            global const float* restrict fixed, global const float* restrict warped,
                            FORCE_PARAMETERS) {
  FOR_OWN_VOXELS(level.planes.layout.size) {
    floatN growth[3] = {0};
#pragma unroll
    for (int word = 0; word < WORDS; ++word) {
      floatN mismatch[BYTES];
#pragma unroll
      for (int byte = 0; byte < BYTES; ++byte) {
        mismatch[byte] = ByteOf(LoadPlane(fixed, level, word, x, y, z), byte) -
                         ByteOf(LoadPlane(warped, level, word, x, y, z), byte);
      }
      const long first = word * level.planes.component_pitch;
#pragma unroll
      for (int axis = 0; axis < DIMENSION; ++axis) {
        growth[axis] += WeighedGrowth(fixed + first, level, x, y, z, axis, mismatch) +
                        WeighedGrowth(warped + first, level, x, y, z, axis, mismatch);
      }
    }
    const intN present = BothPresent(pair, level, x, y, z);
    const Triple differences = {growth[0], growth[1], growth[2]};
    StoreForce(Times(differences, present ? (floatN)DESCRIPTOR_WEIGHT : (floatN)0.0f), level, x, y,
               z, field, stress, force);
  }
}
#endif
