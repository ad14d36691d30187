// Operations on displacement fields in ITK's layout.

#include "common/field.cl"

#if WANTED(Compose)
// output(x) = first(x) + field(x + first(x)). With no `first`, this resamples the field.
kernel void Compose(global const float* restrict field, Sampler sampler, DisplacedMap map,
                    global const float* restrict first, Layout first_layout,
                    global float* restrict output, Layout layout) {
  FOR_OWN_VOXELS(layout.size) {
    const Triple u = first ? LoadInterleaved(first, first_layout, x, y, z) : Spread(0.0f);
    const Triple index = Displace(map, IndexOf(x + LANE_NUMBERS, y, z), u);
    StoreInterleaved(Plus(u, SampleField(field, sampler, 1, index)), output, layout, x, y, z);
  }
}
#endif

#if WANTED(MapField)
// Each displacement becomes a linear function of itself and its voxel.
kernel void MapField(global const float* restrict field, Sampler sampler, DisplacedMap map,
                     global float* restrict output, Layout layout) {
  FOR_OWN_VOXELS(layout.size) {
    const Triple u = LoadInterleaved(field, sampler.layout, x, y, z);
    StoreInterleaved(Displace(map, IndexOf(x + LANE_NUMBERS, y, z), u), output, layout, x, y, z);
  }
}
#endif

// The change in the field from one voxel to the next along an axis: central, or one-sided at its
// ends. `step` has a 1 for that axis.
INLINE Triple Slope(global const float* field, Layout layout, intN x, int y, int z, int4 step) {
  const int4 last = layout.size - 1;
  const intN low_x = ClampIndex(x - step.x, last.x), high_x = ClampIndex(x + step.x, last.x);
  const int low_y = max(y - step.y, 0), high_y = min(y + step.y, last.y);
  const int low_z = max(z - step.z, 0), high_z = min(z + step.z, last.z);
  const intN span = max(high_x - low_x + (high_y - low_y + high_z - low_z), (intN)1);
  return Times(Minus(GatherInterleaved(field, layout, high_x, high_y, high_z),
                     GatherInterleaved(field, layout, low_x, low_y, low_z)),
               1.0f / CONVERT(float, span));
}

#if WANTED(JacobianDeterminant)
// A determinant is the same in any basis, so this works in voxels: `to_voxels` is the grid's own.
kernel void JacobianDeterminant(global const float* restrict field, Sampler sampler,
                                Matrix to_voxels, global float* restrict output, Layout layout) {
  FOR_OWN_VOXELS(layout.size) {
    const intN xs = x + LANE_NUMBERS;
    Triple a = Transform(to_voxels, Slope(field, sampler.layout, xs, y, z, (int4)(1, 0, 0, 0)));
    Triple b = Transform(to_voxels, Slope(field, sampler.layout, xs, y, z, (int4)(0, 1, 0, 0)));
    Triple c = Transform(to_voxels, Slope(field, sampler.layout, xs, y, z, (int4)(0, 0, 1, 0)));
    a.x += 1.0f, b.y += 1.0f, c.z += 1.0f;
    STORE_UP_TO(float, Dot(a, Cross(b, c)), output + RowStart(layout, y, z) + x, layout.size.x - x);
  }
}
#endif

// Inversion solves p + u(p) = target at each voxel by Newton's method, in the field's voxels.
#define MOST_STEPS 60
#define CLOSE_ENOUGH 1e-3f       // Voxels.
#define PROBE 0.125f             // The step of the finite differences.
#define LEAST_DETERMINANT 1e-3f  // Below this the field folds, and its slope misleads.
#define LEAST_SHARE 0x1p-10f     // Of a step; a voxel that needs less has stalled.

typedef struct {
  Sampler sampler;
  Matrix to_voxels;
  Triple target;
} Equation;

// By how much the point `offset` from the target misses it, once the field has moved it.
INLINE Triple Miss(global const float* field, Equation equation, Triple offset) {
  const Triple u = SampleField(field, equation.sampler, 1, Plus(equation.target, offset));
  return Plus(offset, Transform(equation.to_voxels, u));
}

// Probes go toward the middle: beyond the edge, the field is flat.
INLINE Triple MissSlope(global const float* field, Equation equation, Triple offset, Triple miss,
                        float4 axis) {
  const Triple middle = Spread(convert_float4(equation.sampler.layout.size - 1) / 2);
  const floatN ahead = Dot(Minus(middle, Plus(equation.target, offset)), Spread(axis));
  const floatN probe = ahead < 0.0f ? (floatN)-PROBE : (floatN)PROBE;
  const Triple probed = Miss(field, equation, Plus(offset, Times(Spread(axis), probe)));
  return Times(Minus(probed, miss), 1.0f / probe);
}

INLINE Triple NewtonStep(global const float* field, Equation equation, Triple offset, Triple miss) {
  const Triple a = MissSlope(field, equation, offset, miss, (float4)(1, 0, 0, 0));
  const Triple b = MissSlope(field, equation, offset, miss, (float4)(0, 1, 0, 0));
  const Triple c = DIMENSION == 3 ? MissSlope(field, equation, offset, miss, (float4)(0, 0, 1, 0))
                                  : Spread((float4)(0, 0, 1, 0));
  const floatN determinant = Dot(a, Cross(b, c));
  const Triple cramer = {Dot(miss, Cross(b, c)), Dot(miss, Cross(c, a)), Dot(miss, Cross(a, b))};
  return PickTriple(determinant > LEAST_DETERMINANT, Times(cramer, 1.0f / determinant), miss);
}

// It starts at the nearest point of the grid. A step that misses by more than before is dropped,
// and the next is half as long.
INLINE Triple Solve(global const float* field, Equation equation) {
  Triple offset = Minus(OntoGrid(equation.target, equation.sampler.layout.size), equation.target);
  Triple miss = Miss(field, equation, offset);
  floatN share = 1.0f;
  for (int step = 0; step < MOST_STEPS; ++step) {
    const intN open = (Dot(miss, miss) > CLOSE_ENOUGH * CLOSE_ENOUGH) & (share > LEAST_SHARE);
    if (!ANY(open)) break;
    const Triple tried = Minus(offset, Times(NewtonStep(field, equation, offset, miss), share));
    const Triple tried_miss = Miss(field, equation, tried);
    const intN better = open & (Dot(tried_miss, tried_miss) < Dot(miss, miss));
    offset = PickTriple(better, tried, offset);
    miss = PickTriple(better, tried_miss, miss);
    share = better ? min(2.0f * share, (floatN)1.0f) : 0.5f * share;
  }
  return offset;
}

#if WANTED(Invert)
kernel void Invert(global const float* restrict field, Sampler sampler, DisplacedMap map,
                   Matrix to_physical, global float* restrict output, Layout layout) {
  FOR_OWN_VOXELS(layout.size) {
    const intN xs = ClampIndex(x + LANE_NUMBERS, layout.size.x - 1);
    const Equation equation = {sampler, map.from_displacement,
                               Transform(map.from_index, IndexOf(xs, y, z))};
    StoreInterleaved(Transform(to_physical, Solve(field, equation)), output, layout, x, y, z);
  }
}
#endif
