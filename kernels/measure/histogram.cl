// Counts keys in slots. Slot i starts at the key starts[i] and ends before the next, so a value on
// an edge is never misplaced by rounding. Arithmetic only makes the first guess.
//
// LOCAL_COUNTS  whether a group counts in local memory, and adds that to the total at its end

#if LOCAL_COUNTS
#define COUNTS_SPACE local
#else
#define COUNTS_SPACE global
#endif

// The slot of a value is about (value - zero) * scale + first.
typedef struct {
  float zero, scale, first;
} Guess;

INLINE floatN Approximate(keyN key) {
#if FLOAT_PIXEL && KEY_BITS == 32
  return REINTERPRET(float, Reorder(key));
#elif FLOAT_PIXEL && !DIGITS
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
  return CONVERT(float, REINTERPRET(double, Reorder(key)));
#else
  return CONVERT(float, key);
#endif
}

INLINE intN Reaches(keyN key, global const KEY* starts, intN slot) {
  return CONVERT(int, key >= GATHER(KEY, starts, slot));
}

INLINE intN FindSlot(keyN key, global const KEY* starts, int last, Guess guess) {
  const floatN guessed = (Approximate(key) - guess.zero) * guess.scale + guess.first;
  // Slot 0 holds NaNs, which are too rare to guess.
  const floatN above_first = guessed > 1.0f ? guessed : (floatN)1.0f;
  intN slot =
      ClampIndex(CONVERT(int, above_first < (float)last ? above_first : (floatN)last), last);
  const intN next = ClampIndex(slot + 1, last);
  if (!ANY((Reaches(key, starts, slot) == 0) | ((slot < last) & Reaches(key, starts, next))))
    return slot;

  slot = 0;
  for (int step = 1 << (31 - clz(max(last, 1))); step > 0; step /= 2) {
    const intN further = ClampIndex(slot + step, last);
    slot = Reaches(key, starts, further) ? further : slot;
  }
  return slot;
}

INLINE void Count(COUNTS_SPACE uint* counts, int slot, uint amount) {
#if LOCAL_COUNTS && GROUP_ITEMS == 1
  counts[slot] += amount;
#else
  if (amount > 0) atomic_add(counts + slot, amount);
#endif
}

// Groups take turns among `copies` of the totals, which keeps each count within 32 bits. A copy has
// a spare slot after the last, for what is not selected.
WITH_GROUP_SHAPE kernel void CountSlots(global const STORED* restrict image,
                                        global const MASK* restrict mask, Walk walk,
                                        global const KEY* restrict starts, int last, Guess guess,
                                        int copies, global uint* totals, local uint* own_counts) {
  const int spare = last + 1;
  totals += get_group_id(0) % copies * (spare + 1);
#if LOCAL_COUNTS
  local uint* counts = own_counts;
  for (int slot = OWN_ITEM; slot <= spare; slot += GROUP_ITEMS) counts[slot] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
#else
  global uint* counts = totals;
#endif

  // Atomics on one slot wait for each other, so a GPU counts a run of equal slots at once.
  int run_slot = spare;
  uint run_length = 0;
  FOR_OWN_STRIPS(walk) {
    Share share;
    const bool all = LoadShare(image, mask, walk, place, &share);
    UNROLL_ON_GPU
    for (int at = 0; at < DEPTH; ++at) {
      const intN found = FindSlot(share.keys[at], starts, last, guess);
      int slots[LANES];
      STORE(all ? found : CONVERT(int, share.selected[at]) ? found : (intN)spare, slots);
      for (int lane = 0; lane < LANES; ++lane) {
        if (LANES > 1 || slots[lane] != run_slot) {
          Count(counts, run_slot, run_length);
          run_length = 0;
        }
        run_slot = slots[lane];
        ++run_length;
      }
    }
  }
  Count(counts, run_slot, run_length);

#if LOCAL_COUNTS
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int slot = OWN_ITEM; slot < spare; slot += GROUP_ITEMS) {
    if (counts[slot] > 0) atomic_add(totals + slot, counts[slot]);
  }
#endif
}
