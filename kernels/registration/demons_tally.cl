// Sums over a work-item's voxels. Each stores its own, and their order is fixed, so the totals have
// the same bits on every run.
typedef struct {
  floatN squared_difference, squared_change, count;
  floatN largest_squared_change;
} Tally;

INLINE float4 Merge(float4 a, float4 b) { return (float4)(a.xyz + b.xyz, max(a.w, b.w)); }

INLINE void StoreTally(Tally tally, global float4* tallies) {
  float lanes[4][LANES];
  STORE(tally.squared_difference, lanes[0]);
  STORE(tally.squared_change, lanes[1]);
  STORE(tally.count, lanes[2]);
  STORE(tally.largest_squared_change, lanes[3]);
  float4 total = 0;
  for (int lane = 0; lane < LANES; ++lane) {
    total = Merge(total, (float4)(lanes[0][lane], lanes[1][lane], lanes[2][lane], lanes[3][lane]));
  }
  const size_t row = get_global_id(2) * get_global_size(1) + get_global_id(1);
  tallies[row * get_global_size(0) + get_global_id(0)] = total;
}

kernel void MergeTallies(global const float4* restrict tallies, long count,
                         global float4* restrict merged) {
  float4 total = 0;
#pragma unroll 4
  for (long at = get_global_id(0); at < count; at += get_global_size(0)) {
    total = Merge(total, tallies[at]);
  }
  merged[get_global_id(0)] = total;
}
