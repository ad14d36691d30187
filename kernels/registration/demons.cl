// The three demons variants, as ITK computes them. Images are packed floats, in which a value that
// is not finite marks a voxel as left out. A field's components are separate volumes.
//
// The main kernel, DemonsIteration, smooths the field and in the same pass finishes each voxel in
// one of three ways. The classic variant needs nothing else. See DemonsSolver for the others.
//
// FINISH           STORE_ONLY, ADD_FORCE or WARP_MOVING
// RADIUS           of the widest Gaussian, at most 7
// GRADIENT         which one the force follows
// SEPARATE_UPDATE  1 to store the force by itself, 0 to add it to the field
// TALLY            whether the metric and the change are summed
// MARGIN           unused floats around each working buffer, so that a load can overhang a row

#define STORE_ONLY 0
#define ADD_FORCE 1
#define WARP_MOVING 2

#define SYMMETRIC_GRADIENT 0
#define FIXED_GRADIENT 1
#define WARPED_GRADIENT 2
#define MAPPED_GRADIENT 3

#include "common/field.cl"

#ifndef FINISH
#define FINISH ADD_FORCE
#define RADIUS 2
#define GRADIENT FIXED_GRADIENT
#define SEPARATE_UPDATE 0
#define TALLY 0
#define STRIP 256
#define ROWS 1
#define SLICES 1
#endif
#ifndef MARGIN
#define MARGIN 32
#endif
#ifndef GROUP_X
#define GROUP_X 1
#define GROUP_Y 1
#endif

#include "registration/demons_field.cl"

#if !ONE_KERNEL
#include "registration/demons_tally.cl"
// These use the tally.
#include "registration/demons_force.cl"
#include "registration/demons_smoothing.cl"
#include "registration/demons_update.cl"

#if LANES == 1
#include "registration/demons_gpu.cl"
#else
#include "registration/demons_cpu.cl"
#endif
#endif
