// Takes pixels of any type to the type that arithmetic uses, and results to any type.
//
// PIXEL, RESULT    the types that are read and written
// INTEGER_PIXEL, INTEGER_RESULT  whether they are integers
// RESULT_MASK      the signed integer that is as wide as RESULT
// USE_DOUBLE       whether arithmetic is in double. If not, a float64 comes as its bits, and
//                  PIXEL_IS_BITS or RESULT_IS_BITS says so
// SATURATE         whether a value can leave the range of an integer RESULT
// TRUNCATE         1 to cut an integer result toward zero, 0 to round it

#include "common/sweep.cl"

#ifndef PIXEL
#define PIXEL float
#define RESULT float
#define RESULT_MASK int
#endif
#ifndef INTEGER_PIXEL
#define INTEGER_PIXEL 0
#define INTEGER_RESULT 0
#endif

#if USE_DOUBLE
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define REAL double
#define REAL_MASK long
// Keeps a whole number that arithmetic left a hair short from losing a unit when it is cut.
#define NUDGE (1 + 1e-13)
#else
#define REAL float
#define REAL_MASK int
#define NUDGE 1.0f
#endif

typedef VECTOR(PIXEL) pixelN;
typedef VECTOR(RESULT) resultN;
typedef VECTOR(REAL) realN;

// A vector condition must be as wide as what it chooses between.
INLINE realN Pick(intN mask, realN yes, realN no) { return CONVERT(REAL_MASK, mask) ? yes : no; }

INLINE resultN PickResult(intN mask, resultN yes, resultN no) {
  return CONVERT(RESULT_MASK, mask) ? yes : no;
}

#define FLOAT_FRACTION_BITS 23
#define FLOAT_TOP_EXPONENT 0xFF
#define FLOAT_BIAS 127
#define DOUBLE_FRACTION_BITS 52
#define DOUBLE_TOP_EXPONENT 0x7FF
#define DOUBLE_BIAS 1023

INLINE floatN DecodeDouble(longN bits) {
  const long hidden_bit = 1L << DOUBLE_FRACTION_BITS;
  const intN exponent = CONVERT(int, (bits >> DOUBLE_FRACTION_BITS) & (long)DOUBLE_TOP_EXPONENT);
  const longN fraction = bits & (hidden_bit - 1);
  const floatN size =
      ldexp(CONVERT(float, fraction | hidden_bit), exponent - (DOUBLE_BIAS + DOUBLE_FRACTION_BITS));
  const intN is_nan = (exponent == DOUBLE_TOP_EXPONENT) & CONVERT(int, fraction != 0L);
  return is_nan ? (floatN)NAN : CONVERT(int, bits < 0L) ? -size : size;
}

// Subnormal floats become zero.
INLINE longN EncodeDouble(floatN value) {
  const intN bits = REINTERPRET(int, value);
  const intN exponent = (bits >> FLOAT_FRACTION_BITS) & FLOAT_TOP_EXPONENT;
  const intN rebased = exponent == FLOAT_TOP_EXPONENT ? (intN)DOUBLE_TOP_EXPONENT
                                                      : exponent + (DOUBLE_BIAS - FLOAT_BIAS);
  const longN fraction = CONVERT(long, bits & ((1 << FLOAT_FRACTION_BITS) - 1));
  const longN size = CONVERT(long, rebased) << DOUBLE_FRACTION_BITS |
                     fraction << (DOUBLE_FRACTION_BITS - FLOAT_FRACTION_BITS);
  return (CONVERT(long, bits) & LONG_MIN) | (CONVERT(long, exponent == 0) ? (longN)0 : size);
}

INLINE realN ToReal(pixelN pixel) {
#if PIXEL_IS_BITS
  return DecodeDouble(pixel);
#else
  return CONVERT(REAL, pixel);
#endif
}

INLINE resultN ToResult(realN value) {
#if RESULT_IS_BITS
  return EncodeDouble(value);
#elif !INTEGER_RESULT
  return CONVERT(RESULT, value);
#else
#if TRUNCATE
  value *= NUDGE;
#else
  value = RINT(value);
#endif
#if SATURATE
  return JOIN(JOIN(convert_, VECTOR(RESULT)), _sat)(value == value ? value : (realN)0);
#else
  return CONVERT(RESULT, CONVERT(int, value));
#endif
#endif
}
