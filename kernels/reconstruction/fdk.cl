// Feldkamp-Davis-Kress reconstruction. The host compiles one stage at a time, so that a change of
// pixel type or of tile shape recompiles only the stage that it concerns.
//
// UPRIGHT  1 if the volume's y axis is parallel to every filtered view's v axis
// AMPERE   1 on NVIDIA GPUs from Ampere on, where two steps use PTX instructions
// LEVEL    1 if it is parallel to the detector's plane, so that a voxel column has one depth

#include "common/lanes.cl"
#include "common/layout.cl"
#include "reconstruction/filtered_view.cl"

#if defined(RAW)
#include "reconstruction/correct.cl"
#elif defined(FINISH)
#include "reconstruction/finish_volume.cl"
#elif defined(UPRIGHT)
#include "reconstruction/voxel_shadow.cl"
#if LANES == 1
#include "reconstruction/backproject_gpu.cl"
#else
#include "reconstruction/backproject_cpu.cl"
#endif
#else
#include "reconstruction/ramp_filter.cl"
#endif
