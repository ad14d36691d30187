// Cubic B-spline interpolation. The image holds spline coefficients of type REAL, with a mirrored
// border of CUBIC_BORDER voxels in x, y and, if it blends, z, so that no look-up needs a clamp.

#define CUBIC_BORDER 2

typedef JOIN(REAL, 4) real4;

// Of the four coefficients from one before the cell to two after it.
INLINE real4 SplineWeights(REAL t) {
  const REAL s = 1 - t, sixth = (REAL)1 / 6;
  return (real4)(s * s * s * sixth, t * t * (t / 2 - 1) + 4 * sixth,
                 s * s * (s / 2 - 1) + 4 * sixth, t * t * t * sixth);
}

INLINE real4 BlendRows(global const REAL* first, OFFSET pitch, real4 weights) {
  return weights.x * vload4(0, first) + weights.y * vload4(0, first + pitch) +
         weights.z * vload4(0, first + 2 * pitch) + weights.w * vload4(0, first + 3 * pitch);
}

INLINE REAL SplineAt(global const REAL* corner, Sampler sampler, REAL x, REAL y, REAL z) {
  const OFFSET row = sampler.layout.row_pitch, slice = sampler.layout.slice_pitch;
  const real4 along_y = SplineWeights(y);
  real4 columns = BlendRows(corner, row, along_y);
  if (sampler.blend.z) {
    const real4 along_z = SplineWeights(z);
    columns = along_z.x * columns + along_z.y * BlendRows(corner + slice, row, along_y) +
              along_z.z * BlendRows(corner + 2 * slice, row, along_y) +
              along_z.w * BlendRows(corner + 3 * slice, row, along_y);
  }
  columns *= SplineWeights(x);
  return (columns.x + columns.y) + (columns.z + columns.w);
}

// Lanes go one at a time: four neighbours in a row are one load, where a gather would be sixteen.
INLINE realN SampleCubic(global const REAL* image, Sampler sampler, Place place, intN inside) {
  const int to_corner = CUBIC_BORDER - 1;
  const intN z = sampler.blend.z ? place.z.cell + to_corner
                                 : ClampIndex(place.z.cell, sampler.layout.size.z - 1);
  OFFSET corners[LANES];
  int wanted[LANES];
  REAL fractions[3][LANES], values[LANES];
  STORE(OffsetOf(sampler.layout, place.x.cell + to_corner, place.y.cell + to_corner, z), corners);
  STORE(inside, wanted);
  STORE(place.x.fraction, fractions[0]);
  STORE(place.y.fraction, fractions[1]);
  STORE(place.z.fraction, fractions[2]);
  for (int lane = 0; lane < LANES; ++lane) {
    values[lane] = wanted[lane] ? SplineAt(image + corners[lane], sampler, fractions[0][lane],
                                           fractions[1][lane], fractions[2][lane])
                                : 0;
  }
  return LOAD(values);
}
