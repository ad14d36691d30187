// Looks up an image between its voxels, by ITK's rules: a point is inside up to half a voxel past
// the outer centres, and the edge voxel repeats there.
//
// OFFSET        int, or long for an image of 2^31 values or more
// BLEND_X       0 if look-ups never fall between two columns, else 1
// VOXEL_STRIDE  values from one voxel to the next: more than 1 for a field in ITK's layout

#include "common/pixel.cl"

#ifndef OFFSET
#define OFFSET int
#define BLEND_X 1
#endif
#ifndef VOXEL_STRIDE
#define VOXEL_STRIDE 1
#endif

typedef VECTOR(OFFSET) offsetN;

typedef struct {
  Layout layout;
  int4 blend;  // For each axis: 0 if look-ups never fall between two of its voxels, else 1.
} Sampler;

// A continuous index along one axis.
typedef struct {
  intN cell;
  realN fraction;
} Coordinate;

typedef struct {
  Coordinate x, y, z;
} Place;

// A point, a displacement or a continuous index.
typedef struct {
  floatN x, y, z;
} Triple;

INLINE Triple Plus(Triple a, Triple b) { return (Triple){a.x + b.x, a.y + b.y, a.z + b.z}; }
INLINE Triple Minus(Triple a, Triple b) { return (Triple){a.x - b.x, a.y - b.y, a.z - b.z}; }
INLINE Triple Cross(Triple a, Triple b) {
  return (Triple){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
INLINE Triple Times(Triple a, floatN factor) {
  return (Triple){a.x * factor, a.y * factor, a.z * factor};
}
INLINE floatN Dot(Triple a, Triple b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
INLINE Triple PickTriple(intN mask, Triple yes, Triple no) {
  return (Triple){mask ? yes.x : no.x, mask ? yes.y : no.y, mask ? yes.z : no.z};
}
INLINE Triple Spread(float4 value) {
  return (Triple){(floatN)value.x, (floatN)value.y, (floatN)value.z};
}
INLINE Triple IndexOf(intN x, int y, int z) {
  return (Triple){CONVERT(float, x), (floatN)y, (floatN)z};
}

INLINE Triple Transform(Matrix matrix, Triple a) {
  return (Triple){Apply(matrix.rows[0], a.x, a.y, a.z), Apply(matrix.rows[1], a.x, a.y, a.z),
                  Apply(matrix.rows[2], a.x, a.y, a.z)};
}

// Takes a voxel of one grid, moved by a displacement in physical units, to a continuous index of
// another grid.
typedef struct {
  Matrix from_index;
  Matrix from_displacement;
} DisplacedMap;

INLINE Triple Displace(DisplacedMap map, Triple voxel, Triple displacement) {
  return Plus(Transform(map.from_index, voxel), Transform(map.from_displacement, displacement));
}

INLINE Coordinate SplitIndex(floatN index) {
  const floatN cell = FLOOR(index);
  return (Coordinate){CONVERT(int, cell), CONVERT(REAL, index - cell)};
}

INLINE Place PlaceOf(Triple index) {
  return (Place){SplitIndex(index.x), SplitIndex(index.y), SplitIndex(index.z)};
}

// False too for what is not a number.
INLINE intN IsOnAxis(floatN index, int size) { return (index >= -0.5f) & (index < size - 0.5f); }

// Where `inside` is cleared, the place is the first voxel.
INLINE Place Locate(Triple index, int4 size, intN* inside) {
  *inside = IsOnAxis(index.x, size.x) & IsOnAxis(index.y, size.y) & IsOnAxis(index.z, size.z);
  return PlaceOf(PickTriple(*inside, index, Spread(0.0f)));
}

INLINE floatN OntoAxis(floatN index, int size) {
  const floatN last = size - 1;
  return index > 0.0f ? (index < last ? index : last) : (floatN)0.0f;
}

INLINE Triple OntoGrid(Triple index, int4 size) {
  return (Triple){OntoAxis(index.x, size.x), OntoAxis(index.y, size.y), OntoAxis(index.z, size.z)};
}

// Moves a look-up in the outer half voxel, or beyond, onto the edge voxel. Both of its neighbours
// then exist, so all eight corners lie at fixed distances from one offset.
INLINE Coordinate KeepInside(Coordinate at, int size, int blend) {
  const int last = size - 1 - blend;
  const realN fraction = Pick(at.cell < 0, (realN)0, at.fraction);
  return (Coordinate){ClampIndex(at.cell, last), Pick(at.cell > last, (realN)1, fraction)};
}

INLINE offsetN OffsetOf(Layout layout, intN x, intN y, intN z) {
  return CONVERT(OFFSET, z) * (OFFSET)layout.slice_pitch +
         CONVERT(OFFSET, y) * (OFFSET)layout.row_pitch + CONVERT(OFFSET, x) * (OFFSET)VOXEL_STRIDE;
}

// Integers stay exactly constant where their neighbours are equal.
INLINE realN Blend(realN a, realN b, realN t) {
  return INTEGER_PIXEL ? fma(t, b - a, a) : LERP(a, b, t);
}

// A CPU fills a vector with one load for each lane, so fetching both columns halves its loads.
#define LOADS_PAIRS (LANES == 16 && BLEND_X && VOXEL_STRIDE == 1)
#define FOUR_PAIRS(from, at)                                                             \
  vload2(0, (from) + (at).s0), vload2(0, (from) + (at).s1), vload2(0, (from) + (at).s2), \
      vload2(0, (from) + (at).s3)

INLINE realN SampleRow(global const PIXEL* image, offsetN at, realN fraction) {
#if LOADS_PAIRS
  const pixelN low = (pixelN)(FOUR_PAIRS(image, at.lo.lo), FOUR_PAIRS(image, at.lo.hi));
  const pixelN high = (pixelN)(FOUR_PAIRS(image, at.hi.lo), FOUR_PAIRS(image, at.hi.hi));
  return Blend(ToReal((pixelN)(low.even, high.even)), ToReal((pixelN)(low.odd, high.odd)),
               fraction);
#else
  const realN left = ToReal(GATHER(PIXEL, image, at));
  return BLEND_X ? Blend(left, ToReal(GATHER(PIXEL, image + VOXEL_STRIDE, at)), fraction) : left;
#endif
}

// For a place that KeepInside would not move.
INLINE realN BlendCorners(global const PIXEL* image, Sampler sampler, Coordinate x, Coordinate y,
                          Coordinate z) {
  const Layout layout = sampler.layout;
  const offsetN at = OffsetOf(layout, x.cell, y.cell, z.cell);
  const long next_row = sampler.blend.y ? layout.row_pitch : 0;
  const realN front = Blend(SampleRow(image, at, x.fraction),
                            SampleRow(image + next_row, at, x.fraction), y.fraction);
  if (!sampler.blend.z) return front;
  image += layout.slice_pitch;
  const realN back = Blend(SampleRow(image, at, x.fraction),
                           SampleRow(image + next_row, at, x.fraction), y.fraction);
  return Blend(front, back, z.fraction);
}

INLINE realN SampleLinear(global const PIXEL* image, Sampler sampler, Place place) {
  const int4 size = sampler.layout.size;
  return BlendCorners(image, sampler, KeepInside(place.x, size.x, BLEND_X),
                      KeepInside(place.y, size.y, sampler.blend.y),
                      KeepInside(place.z, size.z, sampler.blend.z));
}
