// The median of a window of any size, by bisection. Each round reads the window and counts the keys
// up to a pivot. The bounds then snap to keys that the window has, so the rounds number about the
// logarithm of its size, and never more than the bits of a key.

typedef struct {
  intN count;  // Of the keys up to the pivot.
  keyN under;  // The highest of them.
  keyN over;   // The lowest of the others.
  keyN lowest, highest;
} Split;

INLINE Split Place(Split split, keyN key, keyN pivot) {
  const keyN is_under = key <= pivot;
  split.count += CONVERT(int, is_under) & 1;
  split.under = is_under ? max(split.under, key) : split.under;
  split.over = is_under ? split.over : min(split.over, key);
  split.lowest = min(split.lowest, key);
  split.highest = max(split.highest, key);
  return split;
}

INLINE Split SplitWindow(global const STORED* image, Layout layout, int4 centre, keyN pivot) {
  const int x = centre.x;
  const bool inside = x >= RADIUS_X && x + LANES + RADIUS_X <= layout.size.x;
  Split split = {(intN)0, (keyN)KEY_MIN, (keyN)KEY_MAX, (keyN)KEY_MAX, (keyN)KEY_MIN};
#pragma unroll 1
  for (int dz = -RADIUS_Z; dz <= RADIUS_Z; ++dz) {
#pragma unroll 1
    for (int dy = -RADIUS_Y; dy <= RADIUS_Y; ++dy) {
      global const STORED* row = RowNear(image, layout, centre.y + dy, centre.z + dz);
      if (inside) {
        for (int at = -RADIUS_X; at <= RADIUS_X; ++at)
          split = Place(split, ToKey(LOAD(row + x + at)), pivot);
      } else if (LANES == 1) {
        for (int at = -RADIUS_X; at <= RADIUS_X; ++at) {
          split = Place(split, ToKey((storedN)row[clamp(x + at, 0, layout.size.x - 1)]), pivot);
        }
      } else {
        STORED padded[LANES + 2 * RADIUS_X];
        CopyPadded(row, x, layout.size.x, padded);
        for (int at = 0; at < WIDTH; ++at) split = Place(split, ToKey(LOAD(padded + at)), pivot);
      }
    }
  }
  return split;
}

kernel void MedianBySearch(global const STORED* restrict input, Layout from,
                           global STORED* restrict output, Layout to, int first_y, int first_z) {
  const int x = get_global_id(0) * LANES;
  const int4 centre = (int4)(x, first_y + get_global_id(1), first_z + get_global_id(2), 0);
  if (x >= to.size.x || centre.y >= to.size.y || centre.z >= to.size.z) return;

  // The compiler keeps of each split only what is used.
  const Split whole = SplitWindow(input, from, centre, (keyN)0);
  keyN low = whole.lowest, high = whole.highest;
  while (ANY(low < high)) {
    const Split split = SplitWindow(input, from, centre, (low & high) + ((low ^ high) >> 1));
    const keyN reached = CONVERT(KEY, split.count > RANK);
    high = reached ? split.under : high;
    low = reached ? low : split.over;
  }
  STORE_UP_TO(STORED, FromKey(low), output + RowStart(to, centre.y, centre.z) + x, to.size.x - x);
}
