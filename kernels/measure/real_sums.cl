// Sums of floats that stay accurate on a large offset. The sum carries its rounding error, which
// doubles its precision. Squares are taken about a pivot that follows the mean.
//
// RESCALE  whether values are scaled by 2^exponent, to keep their squares in range

#if KEY_BITS == 64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define REAL double
#else
#define REAL float
#endif

typedef VECTOR(REAL) realN;

#define WORDS 5

typedef struct {
  realN sum, error;
  realN pivot;
  realN offsets, squares;  // The sums of value - pivot, and of its square.
  realN count;
} Sums;

INLINE realN ToReal(keyN key, int exponent) {
  const realN value = REINTERPRET(REAL, Reorder(key));
#if RESCALE
  return ldexp(value, (intN)exponent);
#else
  return value;
#endif
}

// Knuth's error-free addition.
INLINE void AddExactly(realN value, Sums* sums) {
  const realN sum = sums->sum + value, added = sum - sums->sum;
  sums->error += (sums->sum - (sum - added)) + (value - added);
  sums->sum = sum;
}

INLINE Sums About(Sums sums, realN pivot) {
  const realN shift = pivot - sums.pivot, offsets = fma(-sums.count, shift, sums.offsets);
  sums.squares -= sums.count == 0 ? (realN)0 : shift * (sums.offsets + offsets);
  sums.offsets = offsets;
  sums.pivot = pivot;
  return sums;
}

INLINE Sums MergeSums(Sums a, Sums b) {
  const realN count = a.count + b.count, start = a.count == 0 ? b.pivot : a.pivot;
  // Any pivot near the mean will do, so the division may be rough.
  const realN share = CONVERT(REAL, native_recip(CONVERT(float, count == 0 ? (realN)1 : count)));
  const realN pivot = start + (a.offsets + b.offsets + b.count * (b.pivot - start)) * share;
  a = About(a, pivot);
  b = About(b, pivot);
  AddExactly(b.sum, &a);
  a.error += b.error;
  a.offsets += b.offsets;
  a.squares += b.squares;
  a.count = count;
  return a;
}

INLINE Sums AddShare(Sums sums, const Share* share, bool all, Block block, int exponent) {
  Sums own = {0};
  own.count = CONVERT(REAL, block.count);
  const realN middle = (ToReal(block.lowest, exponent) + ToReal(block.highest, exponent)) / 2;
  own.pivot = own.count == 0 ? (realN)0 : middle;
  FOR_DEPTH {
    const realN value = ToReal(share->keys[at], exponent), offset = value - own.pivot;
    const realN kept = all ? offset : share->selected[at] ? offset : (realN)0;
    AddExactly(all ? value : share->selected[at] ? value : (realN)0, &own);
    own.offsets += kept;
    own.squares = fma(kept, kept, own.squares);
  }
  return MergeSums(sums, own);
}

// Each word holds the bits of a number.
INLINE void StoreSums(Sums sums, global long* to) {
  const realN words[WORDS] = {sums.sum, sums.error, sums.pivot, sums.offsets, sums.squares};
#pragma unroll
  for (int word = 0; word < WORDS; ++word) {
    STORE(CONVERT(long, REINTERPRET(KEY, words[word])), to + word * LANES);
  }
}
