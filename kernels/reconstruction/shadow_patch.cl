// Stages the shadow that a tile of voxels casts on a view, in a patch of local memory.
//
// PATCH_PITCH  floats in a patch row: 16 more than a multiple of 32, so that neighbouring rows
//              fall into different banks

#define PATCH_QUADS (PATCH_PITCH / 4)

// The group copies COPY_ROWS rows of COPY_QUADS float4s at a time, and COPY_UNROLL of those before
// it waits for any. Each one costs four registers, except with NVIDIA's cp.async.
#define COPY_QUADS (GROUP_SIZE < 16 ? GROUP_SIZE : 16)
#define COPY_ROWS (GROUP_SIZE / COPY_QUADS)
#define COPY_UNROLL (AMPERE ? 5 : 2)

// Rounding can put a voxel this many pixels outside the shadow of the tile's corners.
#define SHADOW_SLACK 0.125f

typedef struct {
  int first_u;  // A multiple of 4.
  int first_v;
  int quads;  // The width, in float4s.
  int rows;   // Or one of the two cases below.
} Shadow;

#define MISSES_DETECTOR 0
#define TOO_LARGE (-1)

INLINE Shadow ShadowOfTile(Matrix matrix, float3 low, float3 high, ViewLayout layout,
                           int patch_rows) {
  float2 least = INFINITY, most = -INFINITY;
  float nearest = INFINITY;
  for (int corner = 0; corner < 8; ++corner) {
    const float x = corner & 1 ? high.x : low.x;
    const float y = corner & 2 ? high.y : low.y;
    const float z = corner & 4 ? high.z : low.z;
    const float depth = Apply(matrix.rows[2], x, y, z);
    const float2 position =
        (float2)(Apply(matrix.rows[0], x, y, z), Apply(matrix.rows[1], x, y, z)) / depth;
    least = fmin(least, position), most = fmax(most, position), nearest = fmin(nearest, depth);
  }
  if (!(nearest > 0)) return (Shadow){0, 0, 0, TOO_LARGE};
  if (any(most < convert_float2(layout.first)) || any(least > convert_float2(layout.last))) {
    return (Shadow){0, 0, 0, MISSES_DETECTOR};
  }
  const float2 span = most - least;
  if (!(span.x < PATCH_PITCH && span.y < patch_rows)) return (Shadow){0, 0, 0, TOO_LARGE};
  // Positions in the patch start at 0.5, as SplitPosition needs.
  const int2 first = convert_int2(floor(least - (0.5f + SHADOW_SLACK))) & (int2)(~3, ~0);
  const int2 count = convert_int2(floor(most + SHADOW_SLACK)) + 2 - first;
  if (count.x > PATCH_PITCH || count.y > patch_rows) return (Shadow){0, 0, 0, TOO_LARGE};
  return (Shadow){first.x, first.y, (count.x + 3) / 4, count.y};
}

INLINE void StartCopy(global const float4* from, local float4* to) {
#if AMPERE
  __asm__ volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"((uint)(size_t)to), "l"(from)
                   : "memory");
#else
  *to = *from;
#endif
}

// Clamping lands in the view's border of zeros.
INLINE void StartCopyingShadow(global const float* view, ViewLayout layout, Shadow shadow,
                               local float4* patch, uint item) {
  const int pitch = layout.pitch.y >> 2;
#pragma unroll 1
  for (int quad = item % COPY_QUADS; quad < shadow.quads; quad += COPY_QUADS) {
    const int column = clamp((shadow.first_u >> 2) + quad, layout.first.x >> 2, layout.last.x >> 2);
#pragma unroll 1
    for (int first = item / COPY_QUADS; first < shadow.rows; first += COPY_UNROLL * COPY_ROWS) {
#pragma unroll
      for (int step = 0; step < COPY_UNROLL; ++step) {
        const int row = first + step * COPY_ROWS;
        const int source =
            clamp(shadow.first_v + row, layout.first.y, layout.last.y) * pitch + column;
        if (row < shadow.rows) {
          StartCopy((global const float4*)view + source, patch + row * PATCH_QUADS + quad);
        }
      }
    }
  }
}

INLINE void AwaitShadow(void) {
#if AMPERE
  __asm__ volatile("cp.async.wait_all;" ::: "memory");
#endif
  barrier(CLK_LOCAL_MEM_FENCE);
}

// Splits a position of at least 0.5, without floor() or a conversion, which run at a fraction of an
// addition's rate. Near 2^25 floats are 4 apart, so the sum's low bits are the whole part. Its high
// bits are returned too: a multiple of 2^26, which drops out when multiplied by a row's bytes.
#define SPLIT_BASE 0x1p25f

INLINE uint SplitPosition(float position, float* fraction) {
  const float sum = fma(position, 4.0f, SPLIT_BASE - 2.0f);
  *fraction = position + fma(sum, -0.25f, 0.25f * SPLIT_BASE);
  return as_uint(sum);
}

// `row` comes from SplitPosition.
INLINE local const float* InPatch(local const float4* patch, uint column, uint row) {
  return (local const float*)((local const char*)patch + (row * (4u * PATCH_PITCH) + 4u * column));
}
