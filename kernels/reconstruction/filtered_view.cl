// How filtered views are stored. In a filtered view u runs along the ramp and v across
// it. Both count from near the middle, where floats are finest. GPUs store rows of constant v; CPUs
// store columns of constant u, which a voxel column reads in order. A border of zeros lets a
// look-up be clamped instead of tested.

typedef struct {
  int2 first;  // The least and the greatest (u, v), with the border.
  int2 last;
  int2 start;  // Where the first filtered value lies.
  int2 pitch;  // The steps to the next u and v.
  int view_pitch;
} ViewLayout;

// Where (0, 0) of a view of the batch is.
#define VIEW_AT(views, layout, view)                                                     \
  ((views) + ((view) * (long)(layout).view_pitch - (layout).first.x * (layout).pitch.x - \
              (layout).first.y * (layout).pitch.y))
