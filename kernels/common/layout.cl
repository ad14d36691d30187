// An image's size, and its pitches in values of its pixel type.
typedef struct {
  int4 size;
  long row_pitch;
  long slice_pitch;
} Layout;

INLINE long RowStart(Layout layout, int y, int z) {
  return z * layout.slice_pitch + y * layout.row_pitch;
}

// An image that starts `first` values into its buffer.
typedef struct {
  Layout layout;
  long first;
} Part;
