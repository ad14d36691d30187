// Masks, samples and histogram matching of packed float images. A value that is not finite
// marks a voxel as left out.
//
// A work-item visits `count` values `step` apart: neighbours on a CPU, and on a GPU values that lie
// beside those of the next work-item.

typedef struct {
  long total;
  long item_pitch;
  long step;
  long count;
} Share;

#define FOR_OWN_VALUES(share)                                            \
  for (long at = get_global_id(0) * (share).item_pitch,                  \
            end = min(at + (share).count * (share).step, (share).total); \
       at < end; at += (share).step)

kernel void MaskOut(Share share, global float* restrict image, global const float* restrict mask) {
  FOR_OWN_VALUES(share) {
    if (mask[at] == 0.0f) image[at] = NAN;
  }
}

// Picks the eight corners, and then values at even steps of the golden ratio, which no row or slice
// pitch can fall in with.
kernel void SampleValues(global const float* restrict image, int4 size,
                         global float* restrict sample) {
  const ulong golden = 0x9E3779B97F4A7C15UL;
  const long item = get_global_id(0), slice = (long)size.x * size.y;
  const long corner = (item & 1) * (size.x - 1) + (item >> 1 & 1) * (slice - size.x) +
                      (item >> 2) * slice * (size.z - 1);
  sample[item] = image[item < 8 ? corner : mul_hi(item * golden, (ulong)(slice * size.z))];
}

// Each piece is its start, its value there, and its slope. The outer ones extend without limit.
kernel void MapPiecewise(Share share, global float* restrict image,
                         global const float4* restrict pieces, int piece_count) {
  FOR_OWN_VALUES(share) {
    const float value = image[at];
    int found = 0;
    for (int piece = 1; piece < piece_count; ++piece) found += value >= pieces[piece].x;
    image[at] = pieces[found].y + (value - pieces[found].x) * pieces[found].z;
  }
}

// Merges each run of `count` tallies (see tally.cl) into one for each work-item along x.
kernel void MergeTallies(global const float4* restrict tallies, long count,
                         global float4* restrict merged) {
  tallies += get_global_id(1) * count;
  float4 total = 0;
#pragma unroll 4
  for (long at = get_global_id(0); at < count; at += get_global_size(0)) {
    total = (float4)(total.xyz + tallies[at].xyz, max(total.w, tallies[at].w));
  }
  merged[get_global_id(1) * get_global_size(0) + get_global_id(0)] = total;
}
