// Arithmetic is written once for both kinds of device. On a GPU a work-item handles one voxel at a
// time (LANES is 1). On a CPU it handles 16 neighbours as one vector (LANES is 16).

#ifndef LANES
#define LANES 1
#define VENDOR_EXTENSIONS 0
#endif

// Saving a program makes some drivers compile all of its kernels, so the host may ask for one.
#define WANTED(name) (!ONE_KERNEL || KERNEL_##name)

#define JOIN_NOW(a, b) a##b
#define JOIN(a, b) JOIN_NOW(a, b)

// Helpers take and return vectors and structs, which only inlining keeps in registers. Their
// pointers are never restrict: Oclgrind cannot run what inlining makes of that.
#define INLINE static inline __attribute__((always_inline))

#if LANES == 1
#define VECTOR(type) type
#define LANE_NUMBERS 0
#define LOAD(from) (*(from))
#define STORE(value, to) (*(to) = (value))
#define GATHER(type, from, at) ((from)[at])
#define ANY(mask) (mask)
#define FIRST_LANE(value) (value)
#else
#define VECTOR(type) JOIN(type, LANES)
#define LANE_NUMBERS ((int16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15))
#define LOAD(from) vload16(0, from)
#define STORE(value, to) vstore16(value, 0, to)
#define GATHER_4(from, at) (from)[(at).s0], (from)[(at).s1], (from)[(at).s2], (from)[(at).s3]
#define GATHER(type, from, at)                                                                  \
  ((VECTOR(type))(GATHER_4(from, at.lo.lo), GATHER_4(from, at.lo.hi), GATHER_4(from, at.hi.lo), \
                  GATHER_4(from, at.hi.hi)))
#define ANY(mask) any(mask)
#define FIRST_LANE(value) (value).s0
#endif

// A GPU needs constant indices to keep arrays in registers. For a CPU, unrolling the rare paths
// only makes compiling slow.
#if LANES == 1
#define UNROLL_ON_GPU _Pragma("unroll")
#else
#define UNROLL_ON_GPU _Pragma("unroll 1")
#endif

#if VENDOR_EXTENSIONS && LANES == 16 && defined(__AVX512F__)
#define HAVE_AVX512 1
#else
#define HAVE_AVX512 0
#endif

// PoCL's floor and rint take a dozen instructions where the processor needs one.
#if VENDOR_EXTENSIONS && defined(__SSE4_1__) && __clang_major__ >= 14
#define FLOOR(value) __builtin_elementwise_floor(value)
#define RINT(value) __builtin_elementwise_roundeven(value)
#else
#define FLOOR(value) floor(value)
#define RINT(value) rint(value)
#endif

// Fetches into a CPU's second cache, from any address, also outside a buffer.
#if VENDOR_EXTENSIONS && LANES == 16 && (defined(__x86_64__) || defined(__aarch64__))
#define CAN_PREFETCH 1
#define PREFETCH(address) __builtin_prefetch(address, 0, 2)
#else
#define CAN_PREFETCH 0
#define PREFETCH(address)
#endif

#define CONVERT(type, value) JOIN(convert_, VECTOR(type))(value)
#define REINTERPRET(type, value) JOIN(as_, VECTOR(type))(value)

// Loads from `row` at `x`. Lanes past the row's `width` repeat its last value.
#define LOAD_WITHIN(type, row, x, width) \
  (LANES == 1 || (x) + LANES <= (width)  \
       ? LOAD((row) + (x))               \
       : GATHER(type, row, ClampIndex((x) + LANE_NUMBERS, (width) - 1)))

// Stores the first `count` lanes, or all if there are fewer, so that a row's end is not overrun.
#define STORE_UP_TO(type, value, to, count)                                \
  do {                                                                     \
    if (LANES == 1 || (count) >= LANES) {                                  \
      STORE(value, to);                                                    \
    } else {                                                               \
      type lanes[LANES];                                                   \
      STORE(value, lanes);                                                 \
      for (int lane = 0; lane < (count); ++lane) (to)[lane] = lanes[lane]; \
    }                                                                      \
  } while (0)

// Merges the lanes into one value, halves first.
#if LANES == 1
#define ACROSS_LANES(merge, v) (v)
#else
#define ACROSS_4(merge, v) merge(merge((v).lo, (v).hi).x, merge((v).lo, (v).hi).y)
#define ACROSS_8(merge, v) ACROSS_4(merge, merge((v).lo, (v).hi))
#define ACROSS_LANES(merge, v) ACROSS_8(merge, merge((v).lo, (v).hi))
#endif
#define PLUS(a, b) ((a) + (b))
#define SUM_LANES(v) ACROSS_LANES(PLUS, v)

typedef VECTOR(float) floatN;
typedef VECTOR(int) intN;
typedef VECTOR(long) longN;

// Oclgrind misreads clamp() of an integer vector between scalars.
INLINE intN ClampIndex(intN index, int last) { return clamp(index, (intN)0, (intN)last); }

// Exact at both ends, and finite for finite input: b - a is never formed, since it can overflow.
#define LERP(a, b, t) fma(t, b, fma(-(t), a, a))
INLINE floatN Lerp(floatN a, floatN b, floatN t) { return LERP(a, b, t); }

// One row of an affine map, applied to a point.
INLINE floatN Apply(float4 row, floatN x, floatN y, floatN z) {
  return row.x * x + (row.y * y + (row.z * z + row.w));
}

typedef struct {
  float4 rows[3];
} Matrix;
