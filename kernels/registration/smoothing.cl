// SmoothingPass: smooths several channels with a Gaussian and hands each voxel's results to its
// user, in one pass over memory. The edge voxel repeats. The file that includes this defines:
//
// PASS_PARAMETERS           the kernel's, with `problem.planes` and its input `before`
// INPUTS                    how many planes of `before` are read
// FINISH_SMOOTHED(x, y, z, smoothed, tally)  what becomes of a voxel
// CHANNELS, CHANNEL(in, c)  if not the inputs: how many values are smoothed, and how each is made
// KEEPS_TALLY               if the tally is stored, in the parameter `tallies`
//
// RADIUS is that of the widest Gaussian, at most 7. The launch decides how many slices each
// work-item takes.

#ifndef RADIUS
#define RADIUS 2
#define STRIP 256
#define ROWS 1
#endif
#ifndef GROUP_X
#define GROUP_X 1
#define GROUP_Y 1
#endif

#ifndef CHANNELS
#define CHANNELS INPUTS
#define CHANNEL(inputs, channel) (inputs)[channel]
#endif

#define TAPS (2 * RADIUS + 1)
#define RADIUS_Z (DIMENSION == 3 ? RADIUS : 0)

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

INLINE int SlicesPerItem(int4 size) { return (size.z - 1) / (int)get_global_size(2) + 1; }

#if LANES == 1
#include "registration/smoothing_gpu.cl"
#else
#include "registration/smoothing_cpu.cl"
#endif
