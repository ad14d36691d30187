// Takes a smoothed force to a step by Adam's rule, composes the field with it, and warps the moving
// image for the next iteration. The step's components share one running mean of the squared force,
// so that it does not depend on the direction of the axes.

#if PASS == STEP_PASS
typedef struct {
  Sampler field;
  float momentum_kept, square_kept;  // Of the running means, at each iteration.
  float length;                      // Of a step under a steady, strong force, in physical units.
  float square_correction;           // For the mean's start at zero.
  float weak_force;                  // Below this, steps shrink with the force.
} Stepping;

// `means` is the momentum, and then a plane with the mean squared force.
INLINE Triple AdamStep(Planes planes, Stepping stepping, global float* means, int x, int y, int z,
                       Triple force) {
  global float* squares = means + DIMENSION * planes.component_pitch;
  const Triple momentum = Plus(Times(ReloadField(means, planes, x, y, z), stepping.momentum_kept),
                               Times(force, 1.0f - stepping.momentum_kept));
  const floatN square = ReloadPlane(squares, planes, x, y, z) * stepping.square_kept +
                        Dot(force, force) * (1.0f - stepping.square_kept);
  StoreField(momentum, means, planes, x, y, z);
  StorePlane(square, squares, planes, x, y, z);
  return Times(momentum, stepping.length * rsqrt(square * stepping.square_correction +
                                                 stepping.weak_force * stepping.weak_force));
}

// The tally keeps the largest squared step.
INLINE void TakeStep(Level level, Stepping stepping, global const float* moving,
                     global const float* field, global float* means, global float* stepped,
                     global float* pair, int x, int y, int z, Triple force, Tally* tally) {
  const Planes planes = level.planes;
  const Triple step = AdamStep(planes, stepping, means, x, y, z, force);
  const Triple u = ComposeStep(field, planes, stepping.field, level.to_voxels, x, y, z, step);
  StoreField(u, stepped, planes, x, y, z);
  StoreWarped(moving, pair, level, x, y, z, u);
  tally->largest = max(tally->largest, IsInRow(level, x) ? Dot(step, step) : (floatN)0.0f);
}

#define PASS_PARAMETERS                                                                          \
  Level problem, global const float *restrict before, Stepping stepping,                         \
      global const float *restrict moving, global const float *restrict field,                   \
      global float *restrict means, global float *restrict stepped, global float *restrict pair, \
      global float4 *restrict tallies
#define INPUTS DIMENSION
#define FINISH_SMOOTHED(x, y, z, smoothed, tally)                                               \
  TakeStep(problem, stepping, moving, field, means, stepped, pair, x, y, z, ToTriple(smoothed), \
           tally)
#define KEEPS_TALLY 1
#endif

#if PASS == PLAIN_PASS
// Smooths three planes, also in 2D.
INLINE void StoreThree(Planes planes, global float* after, int x, int y, int z,
                       const floatN smoothed[3]) {
#pragma unroll
  for (int plane = 0; plane < 3; ++plane) {
    StorePlane(smoothed[plane], after + plane * planes.component_pitch, planes, x, y, z);
  }
}

#define PASS_PARAMETERS \
  Level problem, global const float *restrict before, global float *restrict after
#define INPUTS 3
#define FINISH_SMOOTHED(x, y, z, smoothed, tally) \
  StoreThree(problem.planes, after, x, y, z, smoothed)
#endif
