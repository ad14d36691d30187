// For kernels that are compiled for their group's shape.

#ifndef GROUP_X
#define GROUP_X 1
#define GROUP_Y 1
#endif

#define GROUP_ITEMS (GROUP_X * GROUP_Y)
#define WITH_GROUP_SHAPE __attribute__((reqd_work_group_size(GROUP_X, GROUP_Y, 1)))

#define OWN_ITEM ((int)(get_local_id(1) * GROUP_X + get_local_id(0)))

// Replaces each work-item's `value` by what `merge` makes of them all. The order is fixed, so the
// bits are the same on every run. `shared` is a local array with room for the group.
#if GROUP_ITEMS == 1
#define MERGE_GROUP(value, merge, shared)
#else
#define MERGE_GROUP(value, merge, shared)                                  \
  do {                                                                     \
    const int item = OWN_ITEM;                                             \
    barrier(CLK_LOCAL_MEM_FENCE);                                          \
    (shared)[item] = value;                                                \
    _Pragma("unroll") for (int gap = GROUP_ITEMS / 2; gap > 0; gap /= 2) { \
      barrier(CLK_LOCAL_MEM_FENCE);                                        \
      if (item < gap) {                                                    \
        value = merge(value, (shared)[item + gap]);                        \
        (shared)[item] = value;                                            \
      }                                                                    \
    }                                                                      \
    barrier(CLK_LOCAL_MEM_FENCE);                                          \
    value = (shared)[0];                                                   \
  } while (0)
#endif
