// Backprojection for GPUs.
//
// A group owns a tile of GROUP_X x RUN x GROUP_Y voxels. A work-item keeps one column of RUN voxels
// along y in registers, through all views of the batch. For each view the group stages the tile's
// shadow in local memory and interpolates there, which is faster than the texture units and keeps
// full precision. A shadow that is too large for that is read from global memory afterwards.
//
// BATCH  the most views in one launch

#define GROUP_SIZE (GROUP_X * GROUP_Y)

// 32 neighbouring work-items cover 8 x 4 columns, whose shadows span fewer than 32 banks.
#define BRICK_X (GROUP_X < 8 ? GROUP_X : 8)

#include "reconstruction/shadow_patch.cl"

#if UPRIGHT
// For a shadow that moves by `whole` rows, 0 or 1, and a `part` of one from voxel to voxel. One of
// each voxel's two rows is then often known from the voxel before, which saves up to half the
// reads.
INLINE void AddSharingRows(local const float* at, float up, int whole, float part, float ratio,
                           float weight, float sums[RUN]) {
  float lower = at[0] + ratio * at[1];
  float upper = at[PATCH_PITCH] + ratio * at[PATCH_PITCH + 1];
  sums[0] += weight * (lower + up * (upper - lower));
#pragma unroll
  for (int y = 1; y < RUN; ++y) {
    up += part;
    at += whole * PATCH_PITCH;
    if (whole) lower = upper;
    if (up >= 1.0f) {
      up -= 1.0f;
      at += PATCH_PITCH;
      lower = whole ? at[0] + ratio * at[1] : upper;
    }
    upper = at[PATCH_PITCH] + ratio * at[PATCH_PITCH + 1];
    sums[y] += weight * (lower + up * (upper - lower));
  }
}

INLINE void AddFromPatch(local const float4* patch, Shadow shadow, Matrix matrix, float3 first,
                         float sums[RUN]) {
  const ColumnShadow column = ShadowOfColumn(matrix, first.x, first.y, first.z);
  const float u = column.u - shadow.first_u, first_v = column.first_v - shadow.first_v;
  // The left column's share moves into the weight, which leaves one operation for blending a row.
  const float right_share = u - floor(u), left_share = 1.0f - right_share;
  const float ratio = right_share * Reciprocal(left_share), weight = column.weight * left_share;
  if (column.v_step >= 0 && column.v_step < 2) {
    float up;
    local const float* at = InPatch(patch, (uint)u, SplitPosition(first_v, &up));
    if (column.v_step < 1) return AddSharingRows(at, up, 0, column.v_step, ratio, weight, sums);
    return AddSharingRows(at, up, 1, column.v_step - 1, ratio, weight, sums);
  }
#pragma unroll
  for (int y = 0; y < RUN; ++y) {
    float up;
    local const float* at =
        InPatch(patch, (uint)u, SplitPosition(first_v + y * column.v_step, &up));
    const float lower = at[0] + ratio * at[1];
    const float upper = at[PATCH_PITCH] + ratio * at[PATCH_PITCH + 1];
    sums[y] += weight * (lower + up * (upper - lower));
  }
}
#else
INLINE void AddFromPatch(local const float4* patch, Shadow shadow, Matrix matrix, float3 first,
                         float sums[RUN]) {
  const float4 depth_row = matrix.rows[2];
  const float4 u_row = matrix.rows[0] - (float)shadow.first_u * depth_row;
  const float4 v_row = matrix.rows[1] - (float)shadow.first_v * depth_row;
  const float first_depth = Apply(depth_row, first.x, first.y, first.z);
  // With one depth for the column, the division happens once, here.
  const float scale = LEVEL ? Reciprocal(first_depth) : 1.0f;
  const float2 start = scale * (float2)(Apply(u_row, first.x, first.y, first.z),
                                        Apply(v_row, first.x, first.y, first.z));
  const float2 step = scale * (float2)(u_row.y, v_row.y);
#pragma unroll
  for (int y = 0; y < RUN; ++y) {
    const float magnification = LEVEL ? scale : Reciprocal(first_depth + y * depth_row.y);
    const float2 position = (start + (float)y * step) * (LEVEL ? 1.0f : magnification);
    float right, up;
    const uint column = SplitPosition(position.x, &right) - as_uint(SPLIT_BASE);
    local const float* at = InPatch(patch, column, SplitPosition(position.y, &up));
    const float lower = at[0] + right * (at[1] - at[0]);
    const float upper = at[PATCH_PITCH] + right * (at[PATCH_PITCH + 1] - at[PATCH_PITCH]);
    sums[y] += magnification * magnification * (lower + up * (upper - lower));
  }
}
#endif

// Apart from the main loop, so that it claims no registers there.
INLINE void AddLargeShadows(global const float* views, ViewLayout layout,
                            global const Matrix* matrices, local const Shadow* shadows,
                            int view_count, float3 first, global float* column, long pitch,
                            int run) {
#pragma unroll 1
  for (int y = 0; y < run; ++y) {
    float sum = 0;
    for (int view = 0; view < view_count; ++view) {
      if (shadows[view].rows != TOO_LARGE) continue;
      const VoxelShadow at = ShadowOfVoxel(matrices[view], first.x, first.y + y, first.z);
      sum += at.magnification * at.magnification *
             SampleView(VIEW_AT(views, layout, view), layout, at.u, at.v);
    }
    column[y * pitch] += sum;
  }
}

kernel __attribute__((reqd_work_group_size(GROUP_X, GROUP_Y, 1))) void Backproject(
    global const float* restrict views, ViewLayout layout, global const Matrix* restrict matrices,
    int first_view, int view_count, global float* restrict volume, Layout extent, int first_y,
    int first_z, local float4* patch, int patch_rows) {
  local Shadow shadows[BATCH];
  const int3 size = extent.size.xyz;
  const uint item = get_local_id(1) * GROUP_X + get_local_id(0);
  const int3 tile = (int3)(get_group_id(0) * GROUP_X, first_y + get_group_id(2) * RUN,
                           first_z + get_group_id(1) * GROUP_Y);
  const int3 voxel = tile + (int3)(item % BRICK_X + item / (BRICK_X * GROUP_Y) * BRICK_X, 0,
                                   item / BRICK_X % GROUP_Y);
  // Work-items beside the volume repeat its last column, and store nothing.
  const int3 last =
      (int3)(min(tile.x + GROUP_X, size.x), tile.y + RUN, min(tile.z + GROUP_Y, size.z)) - 1;
  const float3 first = FromCentre(min(voxel, last), size);
  matrices += first_view;

  for (int view = item; view < view_count; view += GROUP_SIZE) {
    shadows[view] = ShadowOfTile(matrices[view], FromCentre(tile, size), FromCentre(last, size),
                                 layout, patch_rows);
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  float sums[RUN] = {0};
  bool any_too_large = false;
  for (int view = 0; view < view_count; ++view) {
    const Shadow shadow = shadows[view];
    any_too_large |= shadow.rows == TOO_LARGE;
    StartCopyingShadow(VIEW_AT(views, layout, view), layout, shadow, patch, item);
    const Matrix matrix = matrices[view];
    AwaitShadow();
    if (shadow.rows > 0) AddFromPatch(patch, shadow, matrix, first, sums);
    barrier(CLK_LOCAL_MEM_FENCE);
  }

  if (voxel.x >= size.x || voxel.z >= size.z) return;
  global float* column = volume + RowStart(extent, voxel.y, voxel.z) + voxel.x;
  const int run = min(RUN, size.y - voxel.y);
  // All loads come before the first store, so that they are in flight together.
#pragma unroll
  for (int y = 0; y < RUN; ++y) {
    if (y < run && first_view > 0) sums[y] += column[y * extent.row_pitch];
  }
#pragma unroll
  for (int y = 0; y < RUN; ++y) {
    if (y < run) column[y * extent.row_pitch] = sums[y];
  }
  if (any_too_large) {
    AddLargeShadows(views, layout, matrices, shadows, view_count, first, column, extent.row_pitch,
                    run);
  }
}
