// The force on a voxel.

// ITK's limit below which a voxel exerts no force.
#define LEAST_DENOMINATOR 1e-9f

typedef struct {
  Planes planes;
  Sampler moving;
  DisplacedMap to_moving;
  Matrix to_gradient;  // Central differences to a gradient along the world axes.
  Matrix probes;  // For each world axis, half a moving spacing as an index, and 1 / that spacing.
  float inverse_normaliser;  // Weighs the difference against the gradient, which bounds the step.
  float least_difference;
} Problem;

typedef struct {
  global const float* fixed;
  global const float* moving;
  global float* field;   // The field that is written.
  global float* update;  // For SEPARATE_UPDATE.
  global float* warped;  // The moving image on the fixed grid.
} Buffers;

INLINE Triple MovingIndex(Problem problem, int x, int y, int z, Triple u) {
  return Displace(problem.to_moving, IndexOf(x + LANE_NUMBERS, y, z), u);
}

// Zero on the first and last voxel of the axis.
INLINE floatN CentralDifference(global const float* centre, long pitch, int index, int size) {
  const long step = index > 0 && index < size - 1 ? pitch : 0;
  return FiniteOrZero(LOAD(centre + step) - LOAD(centre - step));
}

INLINE Triple FixedDifferences(global const float* centre, Layout layout, int x, int y, int z) {
  const intN between = (x + LANE_NUMBERS > 0) & (x + LANE_NUMBERS < layout.size.x - 1);
  return (Triple){between ? FiniteOrZero(LOAD(centre + 1) - LOAD(centre - 1)) : (floatN)0.0f,
                  CentralDifference(centre, layout.row_pitch, y, layout.size.y),
                  CentralDifference(centre, layout.slice_pitch, z, layout.size.z)};
}

INLINE floatN MovingSlope(global const float* moving, Problem problem, Triple index, int axis) {
  const float4 probe = problem.probes.rows[axis];
  return FiniteOrZero(probe.w * (SampleImage(moving, problem.moving, Plus(index, Spread(probe))) -
                                 SampleImage(moving, problem.moving, Plus(index, Spread(-probe)))));
}

// Along the world axes. The symmetric one is the mean of the two images'.
INLINE Triple Gradient(Buffers buffers, Problem problem, int x, int y, int z, Triple u) {
  if (GRADIENT == MAPPED_GRADIENT) {
    const Triple index = MovingIndex(problem, x, y, z, u);
    return (Triple){MovingSlope(buffers.moving, problem, index, 0),
                    MovingSlope(buffers.moving, problem, index, 1),
                    DIMENSION == 3 ? MovingSlope(buffers.moving, problem, index, 2) : (floatN)0.0f};
  }
  const Layout layout = problem.planes.layout;
  const long voxel = VoxelAt(problem.planes, x, y, z);
  Triple differences = GRADIENT == WARPED_GRADIENT
                           ? WarpedDifferences(buffers.warped + voxel, layout, x, y, z)
                           : FixedDifferences(buffers.fixed + voxel, layout, x, y, z);
  if (GRADIENT == SYMMETRIC_GRADIENT) {
    differences = Plus(differences, WarpedDifferences(buffers.warped + voxel, layout, x, y, z));
    differences = Times(differences, 0.5f);
  }
  return Transform(problem.to_gradient, differences);
}

// `warped` is the moving image at x + u. ITK's two formulas are this one, with other normalisers.
INLINE Triple Force(Buffers buffers, Problem problem, int x, int y, int z, Triple u, floatN warped,
                    Tally* tally) {
  const floatN difference = LOAD(buffers.fixed + VoxelAt(problem.planes, x, y, z)) - warped;
  const Triple gradient = Gradient(buffers, problem, x, y, z, u);
  const floatN denominator =
      difference * difference * problem.inverse_normaliser + Dot(gradient, gradient);
  const float least = FINISH == WARP_MOVING ? LEAST_DENOMINATOR / 4 : LEAST_DENOMINATOR;
  const intN pushes = (fabs(difference) >= problem.least_difference) & (denominator >= least) &
                      (denominator < INFINITY);
  const Triple force = PickTriple(pushes, Times(gradient, difference / denominator), Spread(0.0f));
  if (TALLY) {
    const intN counts = IsFinite(difference) & (x + LANE_NUMBERS < problem.planes.layout.size.x);
    AddWhere(counts, (Triple){difference * difference, Dot(force, force), (floatN)1.0f}, tally);
  }
  return force;
}

// What becomes of a voxel once its displacement `u` is smoothed.
INLINE void Finish(Buffers buffers, Problem problem, int x, int y, int z, Triple u, Tally* tally) {
  const Planes planes = problem.planes;
  if (FINISH != STORE_ONLY) {
    const floatN warped =
        SampleImage(buffers.moving, problem.moving, MovingIndex(problem, x, y, z, u));
    if (FINISH == WARP_MOVING) {
      StorePlane(warped, buffers.warped, planes, x, y, z);
    } else if (SEPARATE_UPDATE) {
      StoreField(Force(buffers, problem, x, y, z, u, warped, tally), buffers.update, planes, x, y,
                 z);
    } else {
      u = Plus(u, Force(buffers, problem, x, y, z, u, warped, tally));
    }
  }
  StoreField(u, buffers.field, planes, x, y, z);
}

// The parameters of every kernel that reads the field `before` and may need the images.
#define PASS_PARAMETERS                                                                     \
  Problem problem, global const float *restrict fixed, global const float *restrict moving, \
      global const float *restrict before, global float *restrict after,                    \
      global float *restrict update, global float *restrict warped,                         \
      global float4 *restrict tallies
#define PASS_BUFFERS ((Buffers){fixed, moving, after, update, warped})

// For smoothing.cl.
#define INPUTS DIMENSION
#define FINISH_SMOOTHED(x, y, z, smoothed, tally) \
  Finish(PASS_BUFFERS, problem, x, y, z, ToTriple(smoothed), tally)
#define KEEPS_TALLY (TALLY && FINISH == ADD_FORCE)

kernel void FinishUnsmoothed(PASS_PARAMETERS) {
  Tally tally = {0};
  FOR_OWN_VOXELS(problem.planes.layout.size) {
    Finish(PASS_BUFFERS, problem, x, y, z, LoadField(before, problem.planes, x, y, z), &tally);
  }
  if (KEEPS_TALLY) StoreTally(tally, tallies);
}

#if FINISH == WARP_MOVING
// The force of the symmetric and diffeomorphic variants, whose gradient needs warped neighbours.
kernel void ForceFromWarped(PASS_PARAMETERS) {
  const Planes planes = problem.planes;
  Tally tally = {0};
  FOR_OWN_VOXELS(planes.layout.size) {
    const Triple u = LoadField(before, planes, x, y, z);
    const floatN value = LOAD(warped + VoxelAt(planes, x, y, z));
    const Triple force = Force(PASS_BUFFERS, problem, x, y, z, u, value, &tally);
    StoreField(SEPARATE_UPDATE ? force : Plus(u, force), SEPARATE_UPDATE ? update : after, planes,
               x, y, z);
  }
  if (TALLY) StoreTally(tally, tallies);
}
#endif
