// Takes images and fields from one grid of a pyramid to another, and measures the last.

#include "registration/planes.cl"
#include "registration/tally.cl"

#if WANTED(ShrinkAxis)
// Where a voxel lies on the input's axis, and the Gaussian around it.
typedef struct {
  int axis;
  float first, step;
  float falloff;  // Times a squared distance, this is the logarithm of its weight.
  int reach;
  float lowest, highest;      // Values beyond these are absent.
  float gain, offset, limit;  // The others are mapped linearly, and clamped.
} Shrinking;

// Averages the voxels that are present. Where they are less than half, the result is absent too.
kernel void ShrinkAxis(global const float* restrict input, Part from, Shrinking shrinking,
                       global float* restrict output, Part to) {
  const int axis = shrinking.axis;
  const int4 size = from.layout.size;
  const int length = axis == 0 ? size.x : axis == 1 ? size.y : size.z;
  input += from.first;
  FOR_OWN_VOXELS(to.layout.size) {
    const intN own = axis == 0 ? x + LANE_NUMBERS : (intN)(axis == 1 ? y : z);
    const floatN centre = shrinking.first + shrinking.step * CONVERT(float, own);
    const intN nearest = CONVERT(int, RINT(centre));
    floatN sum = 0.0f, present = 0.0f, whole = 0.0f;
    for (int tap = -shrinking.reach; tap <= shrinking.reach; ++tap) {
      const intN at = ClampIndex(nearest + tap, length - 1);
      const int across = FIRST_LANE(at);
      global const float* row =
          input + RowStart(from.layout, axis == 1 ? across : y, axis == 2 ? across : z);
      const floatN value = axis == 0 ? GATHER(float, row, at) : LOAD_WITHIN(float, row, x, size.x);
      const floatN distance = CONVERT(float, nearest + tap) - centre;
      const floatN weight = native_exp(shrinking.falloff * distance * distance);
      const floatN mapped = clamp((value + shrinking.offset) * shrinking.gain,
                                  (floatN)-shrinking.limit, (floatN)shrinking.limit);
      const intN counts = (value >= shrinking.lowest) & (value <= shrinking.highest);
      sum += counts ? weight * mapped : (floatN)0.0f;
      present += counts ? weight : (floatN)0.0f;
      whole += weight;
    }
    STORE_UP_TO(float, 2.0f * present >= whole ? sum / present : (floatN)NAN,
                output + to.first + RowStart(to.layout, y, z) + x, to.layout.size.x - x);
  }
}
#endif

#if WANTED(RefineField)
kernel void RefineField(global const float* restrict coarse, Planes from, Sampler sampler,
                        Matrix to_coarse, global float* restrict fine, Planes to) {
  FOR_OWN_VOXELS(to.layout.size) {
    const Triple index = Transform(to_coarse, IndexOf(x + LANE_NUMBERS, y, z));
    StoreField(SampleField(coarse + MARGIN, sampler, from.component_pitch, index), fine, to, x, y,
               z);
  }
}
#endif

#if WANTED(ExportWhole)
// The working field, if there is one, and then the linear transform, as one field in ITK's layout.
kernel void ExportWhole(global const float* restrict working, Planes from, Sampler sampler,
                        Matrix to_working, DisplacedMap to_whole, global float* restrict field,
                        Layout layout) {
  FOR_OWN_VOXELS(layout.size) {
    const Triple voxel = IndexOf(x + LANE_NUMBERS, y, z);
    const Triple u = working ? SampleField(working + MARGIN, sampler, from.component_pitch,
                                           Transform(to_working, voxel))
                             : Spread(0.0f);
    StoreInterleaved(Displace(to_whole, voxel, u), field, layout, x, y, z);
  }
}
#endif

#if WANTED(MeasureField)
// Counts the folded voxels, and finds the largest squared displacement. `handedness` is -1 for a
// field that is meant to mirror.
kernel void MeasureField(global const float* restrict field, Layout layout,
                         global const float* restrict determinants, Layout determinant_layout,
                         float handedness, global float4* restrict tallies) {
  Tally tally = {0};
  FOR_OWN_VOXELS(layout.size) {
    const Triple u = LoadInterleaved(field, layout, x, y, z);
    global const float* row = determinants + RowStart(determinant_layout, y, z);
    const intN folds = handedness * LOAD_WITHIN(float, row, x, layout.size.x) <= 0.0f;
    AddWhere(folds & (x + LANE_NUMBERS < layout.size.x), Spread(1.0f), &tally);
    tally.largest = max(tally.largest, Dot(u, u));
  }
  StoreTally(tally, tallies);
}
#endif
