// Where a voxel falls on a filtered view, and what it finds there.

// Unlike fmin and fmax, each of these is one instruction on a CPU. They give b if a is not a
// number.
#define SMALLER(a, b) ((a) < (b) ? (a) : (b))
#define LARGER(a, b) ((a) > (b) ? (a) : (b))

// Leaves room for the next pixel.
INLINE floatN ClampToView(floatN position, int first, int last) {
  position = LARGER(position, (floatN)first);
  return SMALLER(position, (floatN)(last - 1));
}

// Bilinear; zero off the detector, and for a position that is not a number.
INLINE floatN SampleView(global const float* view, ViewLayout layout, floatN u, floatN v) {
  u = ClampToView(u, layout.first.x, layout.last.x);
  v = ClampToView(v, layout.first.y, layout.last.y);
  const floatN column = FLOOR(u), row = FLOOR(v);
  const intN at = CONVERT(int, column) * layout.pitch.x + CONVERT(int, row) * layout.pitch.y;
  global const float* right = view + layout.pitch.x;
  return Lerp(Lerp(GATHER(float, view, at), GATHER(float, right, at), u - column),
              Lerp(GATHER(float, view + layout.pitch.y, at),
                   GATHER(float, right + layout.pitch.y, at), u - column),
              v - row);
}

// On a GPU a division costs as much as a whole interpolation. NVIDIA's fast reciprocal is good to
// the last bit but one; others' need one Newton step.
INLINE float Reciprocal(float value) {
#if LANES > 1
  return 1.0f / value;
#elif AMPERE
  __asm__("rcp.approx.ftz.f32 %0, %0;" : "+f"(value));
  return value;
#else
  const float guess = native_recip(value);
  return fma(guess, fma(-value, guess, 1.0f), guess);
#endif
}

INLINE float3 FromCentre(int3 voxel, int3 size) {
  return convert_float3(voxel) - 0.5f * convert_float3(size - 1);
}

// A view's matrix takes a voxel, counted from the volume's centre, to (u w, v w, w). There w is the
// depth from the source, as a fraction of the isocentre's, and the voxel's weight is 1 / w^2.
typedef struct {
  floatN u;
  floatN v;
  floatN magnification;  // 1 / w
} VoxelShadow;

INLINE float AtCentreOfColumn(float4 row, float x, float z) {
  return row.x * x + (row.z * z + row.w);
}

INLINE VoxelShadow ShadowOfVoxel(Matrix matrix, float x, floatN y, float z) {
  const float4 u = matrix.rows[0], v = matrix.rows[1], w = matrix.rows[2];
  const floatN magnification =
      1.0f / (AtCentreOfColumn(w, x, z) + (LEVEL ? (floatN)0.0f : w.y * y));
  return (VoxelShadow){(AtCentreOfColumn(u, x, z) + u.y * y) * magnification,
                       (AtCentreOfColumn(v, x, z) + v.y * y) * magnification, magnification};
}

// With an upright detector, a column of voxels along y has one u and one weight, and v is linear.
typedef struct {
  float u;
  float first_v;
  float v_step;
  float weight;
} ColumnShadow;

INLINE ColumnShadow ShadowOfColumn(Matrix matrix, float x, float first_y, float z) {
  const float magnification = Reciprocal(AtCentreOfColumn(matrix.rows[2], x, z));
  const float v_step = matrix.rows[1].y * magnification;
  return (ColumnShadow){AtCentreOfColumn(matrix.rows[0], x, z) * magnification,
                        AtCentreOfColumn(matrix.rows[1], x, z) * magnification + v_step * first_y,
                        v_step, magnification * magnification};
}
