// What a linear alignment needs.

#if WANTED(SumMoments)
// Four tallies: the force times each coordinate that `to_place` gives a voxel, and the force alone.
kernel void SumMoments(Level level, global const float* restrict force, Matrix to_place,
                       global float4* restrict tallies) {
  Tally moments[4] = {0};
  FOR_OWN_VOXELS(level.planes.layout.size) {
    const Triple f = LoadField(force, level.planes, x, y, z);
    const Triple place = Transform(to_place, IndexOf(x + LANE_NUMBERS, y, z));
    const floatN arms[4] = {place.x, place.y, place.z, (floatN)1.0f};
#pragma unroll
    for (int each = 0; each < 4; ++each)
      AddWhere(IsInRow(level, x), Times(f, arms[each]), moments + each);
  }
#pragma unroll
  for (int each = 0; each < 4; ++each) StoreNumberedTally(moments[each], each, tallies);
}
#endif
