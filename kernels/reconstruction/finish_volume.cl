// Masks the field of view and rescales a volume, possibly in place. A work-item covers LANES
// voxels.
//
// Each of the `count` windows takes a voxel, counted from `centre`, to (a w, b w, w). That view
// sees the voxel if a and b are both from 0 to 1.

kernel void FinishVolume(global const float* input, Layout input_layout, global float* output,
                         Layout layout, int first_y, int first_z,
                         global const Matrix* restrict windows, int count, float4 centre,
                         float scale, float shift) {
  const int x = get_global_id(0) * LANES, y = first_y + get_global_id(1),
            z = first_z + get_global_id(2);
  if (x >= layout.size.x || y >= layout.size.y) return;
  const intN xs = ClampIndex(x + LANE_NUMBERS, layout.size.x - 1);
  const floatN from_centre = CONVERT(float, xs) - centre.x;

  intN seen = -1;
  for (int view = 0; view < count && ANY(seen); ++view) {
    floatN at[3];
#pragma unroll
    for (int row = 0; row < 3; ++row) {
      at[row] = Apply(windows[view].rows[row], from_centre, y - centre.y, z - centre.z);
    }
    seen &= (at[0] >= 0.0f) & (at[0] <= at[2]) & (at[1] >= 0.0f) & (at[1] <= at[2]);
  }
  const floatN value =
      seen ? GATHER(float, input + RowStart(input_layout, y, z), xs) : (floatN)0.0f;
  STORE_UP_TO(float, value* scale + shift, output + RowStart(layout, y, z) + x, layout.size.x - x);
}
