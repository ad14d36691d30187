// Three sums and a maximum over a work-item's voxels. Each stores its own, and MergeTallies in
// intensity.cl takes them in a fixed order, so the totals have the same bits on every run.
typedef struct {
  Triple sums;
  floatN largest;
} Tally;

INLINE void AddWhere(intN counts, Triple terms, Tally* tally) {
  tally->sums = Plus(tally->sums, PickTriple(counts, terms, Spread(0.0f)));
}

// A kernel that keeps several tallies numbers them from 0.
INLINE void StoreNumberedTally(Tally tally, int number, global float4* tallies) {
  float lanes[4][LANES];
  STORE(tally.sums.x, lanes[0]);
  STORE(tally.sums.y, lanes[1]);
  STORE(tally.sums.z, lanes[2]);
  STORE(tally.largest, lanes[3]);
  float4 total = 0;
  for (int lane = 0; lane < LANES; ++lane) {
    total.xyz += (float3)(lanes[0][lane], lanes[1][lane], lanes[2][lane]);
    total.w = max(total.w, lanes[3][lane]);
  }
  const size_t slice = number * get_global_size(2) + get_global_id(2);
  const size_t row = slice * get_global_size(1) + get_global_id(1);
  tallies[row * get_global_size(0) + get_global_id(0)] = total;
}

INLINE void StoreTally(Tally tally, global float4* tallies) {
  StoreNumberedTally(tally, 0, tallies);
}
