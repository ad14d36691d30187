// Looks up an image between its voxels, by ITK's rules: a point is inside up to half a voxel past
// the outer centres, and the edge voxel repeats there.
//
// PIXEL       the image's type
// OFFSET      int, or long for an image of 2^31 values or more
// BLEND_X     0 if look-ups never fall between two columns, else 1

#ifndef PIXEL
#define PIXEL float
#define OFFSET int
#define BLEND_X 1
#endif

typedef VECTOR(PIXEL) pixelN;
typedef VECTOR(OFFSET) offsetN;

typedef struct {
  Layout layout;
  int4 blend;  // For each axis: 0 if look-ups never fall between two of its voxels, else 1.
} Sampler;

// A continuous index along one axis.
typedef struct {
  intN cell;
  floatN fraction;
} Coordinate;

// Splits a continuous index, and clears `inside` where it is off the axis or not a number.
INLINE Coordinate Locate(floatN index, int size, intN* inside) {
  const intN on_axis = (index >= -0.5f) & (index < size - 0.5f);
  *inside &= on_axis;
  const floatN safe = on_axis ? index : (floatN)0.0f;
  const floatN cell = FLOOR(safe);
  return (Coordinate){CONVERT(int, cell), safe - cell};
}

// Moves a look-up in the outer half voxel, or beyond, onto the edge voxel. Both of its neighbours
// then exist, so all eight corners lie at fixed distances from one offset.
INLINE Coordinate KeepInside(Coordinate at, int size, int blend) {
  const int last = size - 1 - blend;
  const floatN fraction = at.cell < 0 ? (floatN)0.0f : at.fraction;
  return (Coordinate){ClampIndex(at.cell, last), at.cell > last ? (floatN)1.0f : fraction};
}

INLINE offsetN OffsetOf(Layout layout, intN x, intN y, intN z) {
  return CONVERT(OFFSET, z) * (OFFSET)layout.slice_pitch +
         CONVERT(OFFSET, y) * (OFFSET)layout.row_pitch + CONVERT(OFFSET, x);
}

INLINE pixelN SampleNearest(global const PIXEL* image, Layout layout, intN x, intN y, intN z) {
  const int4 last = layout.size - 1;
  const offsetN at =
      OffsetOf(layout, ClampIndex(x, last.x), ClampIndex(y, last.y), ClampIndex(z, last.z));
  return GATHER(PIXEL, image, at);
}

INLINE floatN SampleRow(global const PIXEL* image, offsetN at, floatN fraction) {
  const floatN left = CONVERT(float, GATHER(PIXEL, image, at));
  return BLEND_X ? Lerp(left, CONVERT(float, GATHER(PIXEL, image + 1, at)), fraction) : left;
}

INLINE floatN SampleLinear(global const PIXEL* image, Sampler sampler, Coordinate x, Coordinate y,
                           Coordinate z) {
  const Layout layout = sampler.layout;
  x = KeepInside(x, layout.size.x, BLEND_X);
  y = KeepInside(y, layout.size.y, sampler.blend.y);
  z = KeepInside(z, layout.size.z, sampler.blend.z);
  const offsetN at = OffsetOf(layout, x.cell, y.cell, z.cell);
  const long next_row = sampler.blend.y ? layout.row_pitch : 0;
  const floatN front = Lerp(SampleRow(image, at, x.fraction),
                            SampleRow(image + next_row, at, x.fraction), y.fraction);
  if (!sampler.blend.z) return front;
  image += layout.slice_pitch;
  const floatN back = Lerp(SampleRow(image, at, x.fraction),
                           SampleRow(image + next_row, at, x.fraction), y.fraction);
  return Lerp(front, back, z.fraction);
}

// Takes a voxel of one grid, moved by a displacement in physical units, to a continuous index of
// another grid.
typedef struct {
  Matrix from_index;
  Matrix from_displacement;
} DisplacedMap;

INLINE floatN SampleDisplaced(global const PIXEL* image, Sampler sampler, DisplacedMap map, intN x,
                              int y, int z, floatN ux, floatN uy, floatN uz, intN* inside) {
  const int size[3] = {sampler.layout.size.x, sampler.layout.size.y, sampler.layout.size.z};
  Coordinate at[3];
  *inside = -1;
#pragma unroll
  for (int axis = 0; axis < 3; ++axis) {
    const floatN index = Apply(map.from_index.rows[axis], CONVERT(float, x), (float)y, (float)z) +
                         Apply(map.from_displacement.rows[axis], ux, uy, uz);
    at[axis] = Locate(index, size[axis], inside);
  }
  return SampleLinear(image, sampler, at[0], at[1], at[2]);
}
