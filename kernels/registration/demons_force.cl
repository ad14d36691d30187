// What one demons iteration does at a voxel, once the field there is smoothed.

// ITK's limits below which a voxel exerts no force.
#define LEAST_DIFFERENCE 0.001f
#define LEAST_DENOMINATOR 1e-9f

#define TAPS (2 * RADIUS + 1)

typedef struct {
  Layout layout;  // Of the fixed image, and of each component of the field.
  Sampler moving;
  DisplacedMap to_moving;
  Matrix to_gradient;        // Central differences to a gradient along the world axes.
  float8 gaussian;           // The taps, centre first.
  long component_pitch;      // The field's components are separate volumes, this far apart.
  float inverse_normaliser;  // One over the mean squared spacing.
} Problem;

INLINE floatN Smooth(const floatN values[TAPS], float8 gaussian) {
  const float taps[4] = {gaussian.s0, gaussian.s1, gaussian.s2, gaussian.s3};
  floatN sum = taps[0] * values[RADIUS];
#pragma unroll
  for (int distance = 1; distance <= RADIUS; ++distance) {
    sum += taps[distance] * (values[RADIUS - distance] + values[RADIUS + distance]);
  }
  return sum;
}

// Zero on the first and last voxel of the axis.
INLINE floatN CentralDifference(global const float* centre, long pitch, int index, int size) {
  const long step = index > 0 && index < size - 1 ? pitch : 0;
  return LOAD(centre + step) - LOAD(centre - step);
}

// Adds the force to the smoothed displacement `u`, and stores the sum in `field`.
INLINE void StoreUpdated(global const float* fixed, global const float* moving, global float* field,
                         Problem problem, int x, int y, int z, const floatN u[DIMENSION]) {
  const Layout layout = problem.layout;
  const long voxel = RowStart(layout, y, z) + x;
  const intN xs = x + LANE_NUMBERS;
  global const float* centre = fixed + MARGIN + voxel;

  const intN between = (xs > 0) & (xs < layout.size.x - 1);
  const floatN dx = between ? LOAD(centre + 1) - LOAD(centre - 1) : (floatN)0.0f;
  const floatN dy = CentralDifference(centre, layout.row_pitch, y, layout.size.y);
  const floatN dz = CentralDifference(centre, layout.slice_pitch, z, layout.size.z);

  intN inside;
  const floatN uz = DIMENSION == 3 ? u[DIMENSION - 1] : (floatN)0.0f;
  const floatN difference =
      LOAD(centre) - SampleDisplaced(moving + MARGIN, problem.moving, problem.to_moving, xs, y, z,
                                     u[0], u[1], uz, &inside);

  floatN gradient[DIMENSION];
  floatN denominator = difference * difference * problem.inverse_normaliser;
#pragma unroll
  for (int axis = 0; axis < DIMENSION; ++axis) {
    gradient[axis] = Apply(problem.to_gradient.rows[axis], dx, dy, dz);
    denominator += gradient[axis] * gradient[axis];
  }
  // The last test keeps a voxel that is not finite from spreading through the field.
  const intN pushes = inside & (fabs(difference) >= LEAST_DIFFERENCE) &
                      (denominator >= LEAST_DENOMINATOR) & (denominator < INFINITY);
  const floatN speed = difference / denominator;
#pragma unroll
  for (int axis = 0; axis < DIMENSION; ++axis) {
    const floatN updated = pushes ? u[axis] + speed * gradient[axis] : u[axis];
    STORE_UP_TO(float, updated, field + MARGIN + axis * problem.component_pitch + voxel,
                layout.size.x - x);
  }
}
