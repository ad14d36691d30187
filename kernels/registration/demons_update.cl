// What is done with an update that is kept apart from the field.

kernel void AddUpdate(Planes planes, global const float* restrict update,
                      global float* restrict field) {
  FOR_OWN_VOXELS(planes.layout.size) {
    const Triple sum =
        Plus(ReloadField(field, planes, x, y, z), LoadField(update, planes, x, y, z));
    StoreField(sum, field, planes, x, y, z);
  }
}

// Takes the update times `scale` to e. If `square`, e becomes e(x) + e(x + e(x)), one step of
// scaling and squaring. If there is a `field`, the result is e(x) + field(x + e(x)).
kernel void ComposeUpdate(Planes planes, Sampler sampler, Matrix to_voxels,
                          global const float* restrict update, float scale, int square,
                          global const float* restrict field, global float* restrict result) {
  const long pitch = planes.component_pitch;
  FOR_OWN_VOXELS(planes.layout.size) {
    const Triple voxel = IndexOf(x + LANE_NUMBERS, y, z);
    Triple e = Times(LoadField(update, planes, x, y, z), scale);
    if (square) {
      const Triple index = Plus(voxel, Transform(to_voxels, e));
      e = Plus(e, Times(SampleField(update + MARGIN, sampler, pitch, index), scale));
    }
    if (field) e = ComposeStep(field, planes, sampler, to_voxels, x, y, z, e);
    StoreField(e, result, planes, x, y, z);
  }
}

kernel void MeasureUpdate(Planes planes, global const float* restrict update,
                          global float4* restrict tallies) {
  Tally tally = {0};
  FOR_OWN_VOXELS(planes.layout.size) {
    const Triple v = LoadField(update, planes, x, y, z);
    const floatN squared = x + LANE_NUMBERS < planes.layout.size.x ? Dot(v, v) : (floatN)0.0f;
    tally.largest = max(tally.largest, squared);
  }
  StoreTally(tally, tallies);
}
