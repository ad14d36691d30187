// All statistics in one pass. Each group writes a record of 64-bit words for each lane, and the
// host merges those.
//
// DIGITS  of a whole number (see whole_sums.cl), or 0 to sum floats (see real_sums.cl)

// What a work-item found in one strip.
typedef struct {
  keyN lowest, highest;
  intN count, left_out;
} Block;

#if DIGITS
#include "measure/whole_sums.cl"
#else
#include "measure/real_sums.cl"
#endif

typedef struct {
  Block block;
  Sums sums;
} Tally;

// The words of a record, which src/measure/summary_parts.h mirrors.
enum { kCount, kLeftOut, kLowest, kHighest, kLowestAt, kHighestAt, kSums };

INLINE Block MergeBlocks(Block a, Block b) {
  const Block both = {min(a.lowest, b.lowest), max(a.highest, b.highest), a.count + b.count,
                      a.left_out + b.left_out};
  return both;
}

INLINE Tally MergeTallies(Tally a, Tally b) {
  const Tally both = {MergeBlocks(a.block, b.block), MergeSums(a.sums, b.sums)};
  return both;
}

INLINE Block EmptyBlock(void) {
  const Block block = {(keyN)KEY_MAX, (keyN)KEY_MIN, (intN)0, (intN)0};
  return block;
}

INLINE Block WholeBlock(const Share* share) {
  Block block = {share->keys[0], share->keys[0], (intN)DEPTH, (intN)0};
  FOR_DEPTH {
    block.lowest = min(block.lowest, share->keys[at]);
    block.highest = max(block.highest, share->keys[at]);
  }
  return block;
}

// Floats whose size is past the key `limit` are counted, and taken out of the selection.
INLINE Block SiftBlock(Share* share, bool all, KEY limit) {
  Block block = EmptyBlock();
  FOR_DEPTH {
    const keyN key = share->keys[at], selected = all ? (keyN)0 == 0 : share->selected[at];
    const keyN kept = FLOAT_PIXEL ? selected & (key <= limit) & (key >= ~limit) : selected;
    block.lowest = min(block.lowest, kept ? key : (keyN)KEY_MAX);
    block.highest = max(block.highest, kept ? key : (keyN)KEY_MIN);
    block.count += CONVERT(int, kept) & 1;
    block.left_out += CONVERT(int, selected ^ kept) & 1;
    share->selected[at] = kept;
  }
  return block;
}

// The loop only notes the first strip with each lane's extreme. The lanes that hold the group's
// extreme read that strip again, and leave in `first` the earliest place that has it.
INLINE void Locate(global const STORED* image, global const MASK* mask, Walk walk, keyN own,
                   keyN best, intN own_strip, local int* first) {
  STORED pixels[LANES];
  int strips[LANES];
  STORE(FromKey(own), pixels);
  STORE(CONVERT(int, own == best) ? own_strip : (intN)-1, strips);
#pragma unroll 1
  for (int lane = 0; lane < LANES; ++lane) {
    if (strips[lane] < 0) continue;
    const Place place = PlaceOf(walk, GroupsFirstStrip(walk) + strips[lane]);
    int found = STRIP;
    UNROLL_ON_GPU
    for (int at = 0; at < DEPTH; ++at) {
      const int x = min(Column(at) + lane, Length(walk, place) - 1);
      const bool selected = !MASK_BITS || (mask[Offset(walk.mask, place) + x] & MASK_BITS) != 0;
      if (selected & (image[Offset(walk.image, place) + x] == pixels[lane])) found = min(found, x);
    }
    atomic_min(first + lane, strips[lane] * STRIP + found);
  }
}

// The places of the extremes count STRIP for each strip, from the group's first.
WITH_GROUP_SHAPE kernel void Summarise(global const STORED* restrict image,
                                       global const MASK* restrict mask, Walk walk, long limit,
                                       int exponent, global long* restrict records) {
  local Tally shared[GROUP_ITEMS];
  local int lowest_at[LANES], highest_at[LANES];
  if (OWN_ITEM == 0) {
    STORE((intN)INT_MAX, lowest_at);
    STORE((intN)INT_MAX, highest_at);
  }

  Tally tally = {EmptyBlock()};
  intN lowest_strip = -1, highest_strip = -1;
  FOR_OWN_STRIPS(walk) {
    Share share;
    const bool all = LoadShare(image, mask, walk, place, &share);
    Block block = WholeBlock(&share);
    const keyN past_limit = (block.highest > (KEY)limit) | (block.lowest < (KEY)~limit);
    if (all && !(FLOAT_PIXEL && ANY(past_limit))) {
      tally.sums = AddShare(tally.sums, &share, true, block, exponent);
    } else {
      block = SiftBlock(&share, all, limit);
      tally.sums = AddShare(tally.sums, &share, false, block, exponent);
    }
    const intN is_first = (tally.block.count == 0) & (block.count > 0);
    lowest_strip =
        is_first | CONVERT(int, block.lowest < tally.block.lowest) ? (intN)strip : lowest_strip;
    highest_strip =
        is_first | CONVERT(int, block.highest > tally.block.highest) ? (intN)strip : highest_strip;
    tally.block = MergeBlocks(tally.block, block);
  }

  const Block own = tally.block;
  MERGE_GROUP(tally, MergeTallies, shared);
  Locate(image, mask, walk, own.lowest, tally.block.lowest, lowest_strip, lowest_at);
  Locate(image, mask, walk, own.highest, tally.block.highest, highest_strip, highest_at);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (OWN_ITEM != 0) return;

  records += get_group_id(0) * (kSums + WORDS) * LANES;
  STORE(CONVERT(long, tally.block.count), records + kCount * LANES);
  STORE(CONVERT(long, tally.block.left_out), records + kLeftOut * LANES);
  STORE(CONVERT(long, tally.block.lowest), records + kLowest * LANES);
  STORE(CONVERT(long, tally.block.highest), records + kHighest * LANES);
  STORE(CONVERT(long, LOAD(lowest_at)), records + kLowestAt * LANES);
  STORE(CONVERT(long, LOAD(highest_at)), records + kHighestAt * LANES);
  StoreSums(tally.sums, records + kSums * LANES);
}
