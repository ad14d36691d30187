// Local correlation and squared differences.

// Far below this variance, a window counts as flat. Intensities span about 1.
#define FLAT_VARIANCE (0.015f * 0.015f)
// Below this it is round-off.
#define LEAST_VARIANCE 1e-7f
#define LEAST_COVERAGE 1e-3f
// A difference of a tenth of the intensities' span weighs as much as a lost correlation.
#define DIFFERENCE_WEIGHT 200.0f

// What a window's correlation c is worth: c, or |c| where contrast may be reversed. The last is for
// telling which of the two fits: its mean is that of c^3 over that of |c|^3.
enum { SIGNED, UNSIGNED, SIGN_AGREEMENT };
// Below this, the sign of a correlation is in doubt.
#define SURE_CORRELATION 0.5f

// `push` is the derivative of the similarity with respect to the warped image's value.
INLINE Triple IntensityForce(global const float* pair, Level level, int x, int y, int z,
                             floatN push) {
  global const float* warped = pair + level.planes.component_pitch + VoxelAt(level.planes, x, y, z);
  return Times(WarpedDifferences(warped, level.planes.layout, x, y, z), FiniteOrZero(push));
}

#if PASS == FIT_PASS || PASS == SCORE_PASS
// Averages over each window, of the voxels that both images have.
enum { COVERAGE, F, W, FF, WW, FW, MOMENTS };

INLINE floatN Moment(floatN f, floatN w, int which) {
  const intN present = IsFinite(f + w);
  f = present ? f : (floatN)0.0f;
  w = present ? w : (floatN)0.0f;
  if (which == COVERAGE) return present ? (floatN)1.0f : (floatN)0.0f;
  return which == F ? f : which == W ? w : which == FF ? f * f : which == WW ? w * w : f * w;
}

// The two means, the two variances and the covariance.
typedef struct {
  floatN f, w, ff, ww, fw;
} Window;

INLINE Window WindowOf(const floatN moments[MOMENTS]) {
  const floatN scale = 1.0f / max(moments[COVERAGE], (floatN)LEAST_COVERAGE);
  const floatN f = moments[F] * scale, w = moments[W] * scale;
  return (Window){f, w, max(moments[FF] * scale - f * f, (floatN)0.0f),
                  max(moments[WW] * scale - w * w, (floatN)0.0f), moments[FW] * scale - f * w};
}

#define INPUTS 2
#define CHANNELS 6
#define CHANNEL(inputs, channel) Moment((inputs)[0], (inputs)[1], channel)
#endif

#if PASS == FIT_PASS
// A window pushes each of its voxels by a f + b w + c: by what is left of the fixed image once the
// warped one is fitted to it. So images that match up to a gain and an offset feel no force.
INLINE void StoreFit(Level level, int worth, global float* fits, int x, int y, int z,
                     Window window) {
  floatN a = rsqrt((window.ff + FLAT_VARIANCE) * (window.ww + FLAT_VARIANCE));
  if (worth == UNSIGNED) a *= clamp(a * window.fw / SURE_CORRELATION, (floatN)-1.0f, (floatN)1.0f);
  const floatN b = -a * window.fw / (window.ww + LEAST_VARIANCE);
  const long pitch = level.planes.component_pitch;
  StorePlane(a, fits, level.planes, x, y, z);
  StorePlane(b, fits + pitch, level.planes, x, y, z);
  StorePlane(-a * window.f - b * window.w, fits + 2 * pitch, level.planes, x, y, z);
}

#define PASS_PARAMETERS \
  Level problem, global const float *restrict before, int worth, global float *restrict fits
#define FINISH_SMOOTHED(x, y, z, smoothed, tally) \
  StoreFit(problem, worth, fits, x, y, z, WindowOf(smoothed))

#elif PASS == SCORE_PASS
INLINE Triple WindowScore(Window window, int worth) {
  const floatN fw = worth == UNSIGNED ? fabs(window.fw) : window.fw;
  const Triple score = Correlation(window.ff, window.ww, fw, FLAT_VARIANCE);
  const floatN cube = score.x * score.x * score.x;
  return worth == SIGN_AGREEMENT ? (Triple){cube, fabs(cube), score.z} : score;
}

#define PASS_PARAMETERS \
  Level problem, global const float *restrict before, int worth, global float4 *restrict tallies
#define FINISH_SMOOTHED(x, y, z, smoothed, tally) \
  AddWhere(BothPresent(before, problem, x, y, z), WindowScore(WindowOf(smoothed), worth), tally)
#define KEEPS_TALLY 1

#elif PASS == FORCE_PASS
// Smoothing the fits sums the pushes of all the windows that hold a voxel.
INLINE Triple CorrelationForce(Level level, global const float* pair, int x, int y, int z,
                               const floatN fit[3]) {
  const floatN push = fit[0] * LoadPlane(pair, level, 0, x, y, z) +
                      fit[1] * LoadPlane(pair, level, 1, x, y, z) + fit[2];
  return IntensityForce(pair, level, x, y, z, push);
}

#define PASS_PARAMETERS                                                                  \
  Level problem, global const float *restrict before, global const float *restrict pair, \
      FORCE_PARAMETERS
#define INPUTS 3
#define FINISH_SMOOTHED(x, y, z, smoothed, tally)                                                 \
  StoreForce(CorrelationForce(problem, pair, x, y, z, smoothed), problem, x, y, z, field, stress, \
             force)
#endif

INLINE floatN Difference(global const float* pair, Level level, int x, int y, int z) {
  return LoadPlane(pair, level, 0, x, y, z) - LoadPlane(pair, level, 1, x, y, z);
}

#if WANTED(DifferenceForce)
kernel void DifferenceForce(Level level, global const float* restrict pair, FORCE_PARAMETERS) {
  FOR_OWN_VOXELS(level.planes.layout.size) {
    const floatN push = DIFFERENCE_WEIGHT * Difference(pair, level, x, y, z);
    StoreForce(IntensityForce(pair, level, x, y, z, push), level, x, y, z, field, stress, force);
  }
}
#endif

#if WANTED(ScoreDifferences)
kernel void ScoreDifferences(Level level, global const float* restrict pair,
                             global float4* restrict tallies) {
  Tally tally = {0};
  FOR_OWN_VOXELS(level.planes.layout.size) {
    const floatN difference = Difference(pair, level, x, y, z), one = 1.0f;
    AddWhere(BothPresent(pair, level, x, y, z), (Triple){difference * difference, one, one},
             &tally);
  }
  StoreTally(tally, tallies);
}
#endif
