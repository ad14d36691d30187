// Exact sums of whole numbers and of their squares. A number is split into DIGITS digits of 16
// bits, the top one signed, so that their products add up in 64 bits. The host does the carrying.

#define DIGIT_BITS 16
#define WORDS (3 * DIGITS - 1)

typedef struct {
  longN words[WORDS];  // The sums of each digit, then of each power of 2^16 in the squares.
} Sums;

#if FLOAT_PIXEL
#define DOUBLE_FRACTION_BITS 52
#define DOUBLE_TOP_EXPONENT 0x7FFL
#define DOUBLE_BIAS 1023

// A float64 times 2^exponent, cut to a whole number, for a device without double precision.
INLINE longN ToWhole(keyN key, int exponent) {
  const longN bits = Reorder(key);
  const long hidden_bit = 1L << DOUBLE_FRACTION_BITS;
  const longN biased = (bits >> DOUBLE_FRACTION_BITS) & DOUBLE_TOP_EXPONENT;
  const longN digits = (bits & (hidden_bit - 1)) | (biased != 0L ? (longN)hidden_bit : (longN)0);
  const longN shift = (long)(DOUBLE_BIAS + DOUBLE_FRACTION_BITS - exponent) - max(biased, (longN)1);
  const longN size = shift < 0L ? digits << -shift : digits >> min(shift, (longN)63);
  return bits < 0L ? -size : size;
}
#else
INLINE keyN ToWhole(keyN key, int exponent) { return key; }
#endif

INLINE void AddWhole(keyN whole, Sums* sums, intN digit_sums[DIGITS]) {
  intN digits[DIGITS];
#pragma unroll
  for (int i = 0; i < DIGITS; ++i) {
    const intN shifted = CONVERT(int, whole >> (DIGIT_BITS * i));
    digits[i] = i == DIGITS - 1 ? shifted : shifted & ((1 << DIGIT_BITS) - 1);
    digit_sums[i] += digits[i];
  }
#pragma unroll
  for (int pair = 0; pair < DIGITS * DIGITS; ++pair) {
    const int i = pair / DIGITS, j = pair % DIGITS;
    if (j > i) continue;
    const intN factor = i == j ? digits[j] : 2 * digits[j];
    sums->words[DIGITS + i + j] += CONVERT(long, digits[i]) * CONVERT(long, factor);
  }
}

INLINE Sums AddShare(Sums sums, const Share* share, bool all, Block block, int exponent) {
  intN digit_sums[DIGITS] = {0};
  FOR_DEPTH {
    const keyN whole = ToWhole(share->keys[at], exponent);
    AddWhole(all ? whole : share->selected[at] ? whole : (keyN)0, &sums, digit_sums);
  }
#pragma unroll
  for (int i = 0; i < DIGITS; ++i) sums.words[i] += CONVERT(long, digit_sums[i]);
  return sums;
}

INLINE Sums MergeSums(Sums a, Sums b) {
#pragma unroll
  for (int word = 0; word < WORDS; ++word) a.words[word] += b.words[word];
  return a;
}

INLINE void StoreSums(Sums sums, global long* to) {
#pragma unroll
  for (int word = 0; word < WORDS; ++word) STORE(sums.words[word], to + word * LANES);
}
