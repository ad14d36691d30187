// What keeps a field regular. A penalty on its strain grows as a square at first and then only
// linearly, so that organs can slide. A pressure pushes back where a voxel is being crushed.

// The strain at which the penalty turns linear.
#define YIELD_STRAIN 0.125f
// The stiffness halves where the fixed image changes by 1 / this from voxel to voxel, since organs
// slide at their edges.
#define EDGE_SOFTENING 20.0f
// The pressure starts below this share of a voxel's volume, and stops rising once it has folded.
#define LEAST_VOLUME 0.4f
#define PRESSURE 4.0f
#define MOST_CRUSHED 1.5f

INLINE float AlongAxis(float4 values, int axis) {
  return axis == 0 ? values.x : axis == 1 ? values.y : values.z;
}

// How much the field changes toward a neighbour.
INLINE Triple ChangeToward(global const float* field, Level level, int x, int y, int z, int axis,
                           int side) {
  const long pitch = level.planes.component_pitch;
  const Triple there = {
      Neighbour(field, level, x, y, z, axis, side),
      Neighbour(field + pitch, level, x, y, z, axis, side),
      DIMENSION == 3 ? Neighbour(field + 2 * pitch, level, x, y, z, axis, side) : (floatN)0.0f};
  return Minus(there, LoadField(field, level.planes, x, y, z));
}

// What a change from a voxel's one neighbour to the other is divided by: 1 on a face, else 2.
INLINE floatN StepsAcross(Level level, int x, int y, int z, int axis) {
  const int4 last = level.planes.layout.size - 1;
  const intN at = axis == 0 ? x + LANE_NUMBERS : (intN)(axis == 1 ? y : z);
  const intN on_face = (at == 0) | (at == (axis == 0 ? last.x : axis == 1 ? last.y : last.z));
  return on_face ? (floatN)1.0f : (floatN)2.0f;
}

#if WANTED(FindStress)
// `stress` is two planes: the stiffness and the pressure.
kernel void FindStress(Level level, global const float* restrict pair,
                       global const float* restrict field, float weight,
                       global float* restrict stress) {
  const Planes planes = level.planes;
  FOR_OWN_VOXELS(planes.layout.size) {
    floatN squared_strain = 0.0f;
    Triple sides[3] = {Spread((float4)(1, 0, 0, 0)), Spread((float4)(0, 1, 0, 0)),
                       Spread((float4)(0, 0, 1, 0))};
#pragma unroll
    for (int axis = 0; axis < DIMENSION; ++axis) {
      const Triple back = ChangeToward(field, level, x, y, z, axis, -1);
      const Triple forth = ChangeToward(field, level, x, y, z, axis, 1);
      squared_strain +=
          (Dot(back, back) + Dot(forth, forth)) * (0.5f * AlongAxis(level.per_area, axis));
      const Triple slope = Times(Minus(forth, back), 1.0f / StepsAcross(level, x, y, z, axis));
      sides[axis] = Plus(sides[axis], Transform(level.to_voxels, slope));
    }
    const Triple edge =
        Times(Transform(level.to_gradient,
                        WarpedDifferences(pair + VoxelAt(planes, x, y, z), planes.layout, x, y, z)),
              level.voxel);
    const floatN stiffness = weight * rsqrt(1.0f + squared_strain / (YIELD_STRAIN * YIELD_STRAIN)) /
                             (1.0f + EDGE_SOFTENING * sqrt(Dot(edge, edge)));
    const floatN crushed = 1.0f - Dot(sides[0], Cross(sides[1], sides[2])) / LEAST_VOLUME;
    StorePlane(stiffness, stress, planes, x, y, z);
    StorePlane(PRESSURE * clamp(crushed, (floatN)0.0f, (floatN)MOST_CRUSHED),
               stress + planes.component_pitch, planes, x, y, z);
  }
}
#endif

// The parameters that end those of each force kernel. Without a field there is no elastic force.
#define FORCE_PARAMETERS                                                   \
  global const float* restrict field, global const float* restrict stress, \
      global float* restrict force

INLINE Triple ElasticForce(Level level, global const float* field, global const float* stress,
                           int x, int y, int z) {
  const Planes planes = level.planes;
  global const float* pressure = stress + planes.component_pitch + VoxelAt(planes, x, y, z);
  Triple total = Times(
      Transform(level.to_gradient, WarpedDifferences(pressure, planes.layout, x, y, z)), -1.0f);
  const floatN here = LoadPlane(stress, level, 0, x, y, z);
#pragma unroll
  for (int each = 0; each < 2 * DIMENSION; ++each) {
    const int axis = each / 2, side = each % 2 * 2 - 1;
    const floatN between = 0.5f * (here + Neighbour(stress, level, x, y, z, axis, side));
    total = Plus(total, Times(ChangeToward(field, level, x, y, z, axis, side),
                              between * AlongAxis(level.per_area, axis)));
  }
  return total;
}

// `differences` are those of the similarity, from one neighbour of a voxel to the other.
INLINE void StoreForce(Triple differences, Level level, int x, int y, int z,
                       global const float* field, global const float* stress, global float* force) {
  Triple total = Transform(level.to_gradient, differences);
  if (field) total = Plus(total, ElasticForce(level, field, stress, x, y, z));
  StoreField(Times(total, level.voxel), force, level.planes, x, y, z);
}
