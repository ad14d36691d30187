// What the GPU's and the CPU's DemonsIteration share.

#define TAPS (2 * RADIUS + 1)

// The taps for each axis, centre first, and zero beyond that axis's own radius.
typedef struct {
  float8 x, y, z;
} Gaussian;

INLINE floatN Smooth(const floatN values[TAPS], float8 gaussian) {
  const float taps[8] = {gaussian.s0, gaussian.s1, gaussian.s2, gaussian.s3,
                         gaussian.s4, gaussian.s5, gaussian.s6, gaussian.s7};
  floatN sum = taps[0] * values[RADIUS];
#pragma unroll
  for (int distance = 1; distance <= RADIUS; ++distance) {
    sum += taps[distance] * (values[RADIUS - distance] + values[RADIUS + distance]);
  }
  return sum;
}

INLINE Triple ToTriple(const floatN u[DIMENSION]) {
  return (Triple){u[0], u[1], DIMENSION == 3 ? u[DIMENSION - 1] : (floatN)0.0f};
}
