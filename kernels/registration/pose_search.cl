// Tries turns and shifts on the top of a pyramid.

#include "registration/planes.cl"
#include "registration/tally.cl"

#if WANTED(EdgeStrength)
// Edges lie in the same places whatever the contrast. The root keeps the strongest from ruling.
kernel void EdgeStrength(global const float* restrict image, Planes planes, Matrix to_gradient,
                         global float* restrict edges) {
  FOR_OWN_VOXELS(planes.layout.size) {
    global const float* centre = image + VoxelAt(planes, x, y, z);
    const Triple slope = Transform(to_gradient, WarpedDifferences(centre, planes.layout, x, y, z));
    const floatN strength = sqrt(sqrt(Dot(slope, slope)));
    StorePlane(IsFinite(LOAD(centre)) ? strength : (floatN)NAN, edges, planes, x, y, z);
  }
}
#endif

#if WANTED(ScorePoses)
// A work-item lays a small image on another, by one of the turns and one of the shifts. Its score
// is their correlation, times the root of how many voxels bear that out.
kernel void ScorePoses(global const float* restrict small, Planes planes,
                       global const float* restrict large, Sampler sampler,
                       global const Matrix* restrict turns, global const float4* restrict shifts,
                       int shift_count, global float* restrict scores) {
  if (get_global_id(0) >= shift_count) return;
  const Matrix turn = turns[get_global_id(1)];
  const Triple shift = Spread(shifts[get_global_id(0)]);
  const int4 size = planes.layout.size;
  Tally first = {0}, second = {0};
  for (int z = 0; z < size.z; ++z) {
    for (int y = 0; y < size.y; ++y) {
      for (int x = 0; x < size.x; x += LANES) {
        const Triple index = Plus(Transform(turn, IndexOf(x + LANE_NUMBERS, y, z)), shift);
        const floatN a = LOAD(small + VoxelAt(planes, x, y, z));
        const floatN b = SampleImage(large, sampler, index);
        const intN counts = IsFinite(a + b) & (x + LANE_NUMBERS < size.x);
        AddWhere(counts, (Triple){a, b, (floatN)1.0f}, &first);
        AddWhere(counts, (Triple){a * a, b * b, a * b}, &second);
      }
    }
  }
  const float a = SUM_LANES(first.sums.x), b = SUM_LANES(first.sums.y);
  const float count = max(SUM_LANES(first.sums.z), 1.0f);
  const float aa = SUM_LANES(second.sums.x), bb = SUM_LANES(second.sums.y);
  // What is left of a flat image is round-off, which must not pass for a match.
  const float round_off = 1e-4f;
  const float spread =
      (aa * (1 + round_off) - a * a / count) * (bb * (1 + round_off) - b * b / count);
  scores[get_global_id(1) * shift_count + get_global_id(0)] =
      spread > 0 ? (SUM_LANES(second.sums.z) - a * b / count) * sqrt(count / spread) : 0;
}
#endif
