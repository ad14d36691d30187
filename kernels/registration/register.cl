// Registration by the gradient of a similarity, on one level of a pyramid. See PairMatcher and
// Deformation for the order of the passes, and docs/registration.md for the method.
//
// `pair` holds two planes: the fixed image, then the moving one warped onto its grid. A force is
// the gradient of the similarity with respect to a step, measured in the level's voxels.
//
// PASS  what SmoothingPass does, which is a program of its own each time

#define NO_PASS 0
#define FIT_PASS 1
#define SCORE_PASS 2
#define FORCE_PASS 3
#define PLAIN_PASS 4
#define STEP_PASS 5
#define BORROW_PASS 6

#ifndef PASS
#define PASS STEP_PASS
#endif

#include "registration/planes.cl"
#include "registration/tally.cl"

typedef struct {
  Planes planes;
  Sampler moving;
  DisplacedMap to_moving;  // Includes the linear transform.
  Matrix to_gradient;      // Central differences to a gradient along the world axes.
  Matrix to_voxels;
  float4 per_area;  // One over each squared spacing.
  float voxel;      // The level's length scale, in physical units.
} Level;

INLINE floatN LoadPlane(global const float* planes, Level level, int plane, int x, int y, int z) {
  return LOAD(planes + plane * level.planes.component_pitch + VoxelAt(level.planes, x, y, z));
}

INLINE intN IsInRow(Level level, int x) { return x + LANE_NUMBERS < level.planes.layout.size.x; }

INLINE intN BothPresent(global const float* pair, Level level, int x, int y, int z) {
  return IsFinite(LoadPlane(pair, level, 0, x, y, z) + LoadPlane(pair, level, 1, x, y, z)) &
         IsInRow(level, x);
}

// One step along an axis, back (-1) or forth (1). A step over the edge stays where it is.
INLINE floatN Neighbour(global const float* plane, Level level, int x, int y, int z, int axis,
                        int side) {
  const Layout layout = level.planes.layout;
  plane += VoxelAt(level.planes, x, y, z);
  if (axis == 0) {
    const intN to = x + side + LANE_NUMBERS;
    return ((to >= 0) & (to < layout.size.x)) ? LOAD(plane + side) : LOAD(plane);
  }
  const int to = (axis == 1 ? y : z) + side, size = axis == 1 ? layout.size.y : layout.size.z;
  const long pitch = axis == 1 ? layout.row_pitch : layout.slice_pitch;
  return LOAD(plane + (to >= 0 && to < size ? side * pitch : 0));
}

INLINE void StoreWarped(global const float* moving, global float* pair, Level level, int x, int y,
                        int z, Triple u) {
  const Triple index = Displace(level.to_moving, IndexOf(x + LANE_NUMBERS, y, z), u);
  StorePlane(SampleImage(moving, level.moving, index), pair + level.planes.component_pitch,
             level.planes, x, y, z);
}

// A score is what a voxel adds to the tally: its similarity, its weight in their mean, and 1.
// This one is for two variances and their covariance. It fades where they are below `flat`.
INLINE Triple Correlation(floatN ff, floatN ww, floatN fw, float flat) {
  return (Triple){fw * rsqrt((ff + flat) * (ww + flat)), max(ff / (ff + flat), ww / (ww + flat)),
                  (floatN)1.0f};
}

#include "registration/register_elastic.cl"
// These add the elastic force to their own.
#include "registration/register_correlation.cl"
#include "registration/register_mind.cl"
// And these use a force.
#include "registration/register_borrow.cl"
#include "registration/register_linear.cl"
#include "registration/register_step.cl"

#if PASS != NO_PASS
#include "registration/smoothing.cl"
#endif
