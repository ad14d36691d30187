// Pixels of any type as keys: signed integers in the same order. Comparing keys is exact, needs no
// double precision, and puts NaNs beyond the infinities. src/core/keys.h is the host's side.
//
// STORED        the integer type that a pixel is read as
// KEY_BITS      32 or 64
// FLOAT_PIXEL   whether those are the bits of a float
// FLIP_SIGN     whether they are an unsigned integer that is as wide as its key

#include "common/lanes.cl"

#ifndef STORED
#define STORED int
#define KEY_BITS 32
#define FLOAT_PIXEL 1
#define FLIP_SIGN 0
#endif

#if KEY_BITS == 32
#define KEY int
#define KEY_MIN INT_MIN
#define KEY_MAX INT_MAX
#else
#define KEY long
#define KEY_MIN LONG_MIN
#define KEY_MAX LONG_MAX
#endif

typedef VECTOR(STORED) storedN;
typedef VECTOR(KEY) keyN;

// This is its own inverse. Negative floats grow downwards, so their bits are inverted.
INLINE keyN Reorder(keyN bits) {
#if FLOAT_PIXEL
  return bits ^ ((bits >> (KEY_BITS - 1)) & KEY_MAX);
#elif FLIP_SIGN
  return bits ^ KEY_MIN;
#else
  return bits;
#endif
}

INLINE keyN ToKey(storedN pixel) { return Reorder(CONVERT(KEY, pixel)); }
INLINE storedN FromKey(keyN key) { return CONVERT(STORED, Reorder(key)); }
