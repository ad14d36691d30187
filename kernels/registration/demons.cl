// The three demons variants, as ITK computes them.
//
// The main kernel, SmoothingPass, smooths the field and in the same pass finishes each voxel in
// one of three ways. The classic variant needs nothing else. See DemonsSolver for the others.
//
// FINISH           STORE_ONLY, ADD_FORCE or WARP_MOVING
// GRADIENT         which one the force follows
// SEPARATE_UPDATE  1 to store the force by itself, 0 to add it to the field
// TALLY            whether the squared difference, the squared change and the voxels are summed

#define STORE_ONLY 0
#define ADD_FORCE 1
#define WARP_MOVING 2

#define SYMMETRIC_GRADIENT 0
#define FIXED_GRADIENT 1
#define WARPED_GRADIENT 2
#define MAPPED_GRADIENT 3

#ifndef FINISH
#define FINISH ADD_FORCE
#define GRADIENT FIXED_GRADIENT
#define SEPARATE_UPDATE 0
#define TALLY 0
#endif

#include "registration/planes.cl"

// From and to ITK's layout.
#if WANTED(ImportField)
kernel void ImportField(Planes planes, global const float* restrict field, Layout layout,
                        global float* restrict working) {
  FOR_OWN_VOXELS(layout.size) {
    StoreField(LoadInterleaved(field, layout, x, y, z), working, planes, x, y, z);
  }
}
#endif

#if WANTED(ExportField)
kernel void ExportField(Planes planes, global const float* restrict working,
                        global float* restrict field, Layout layout) {
  FOR_OWN_VOXELS(layout.size) {
    StoreInterleaved(LoadField(working, planes, x, y, z), field, layout, x, y, z);
  }
}
#endif

#if !ONE_KERNEL
#include "registration/tally.cl"
// These use the tally.
#include "registration/demons_force.cl"
#include "registration/demons_update.cl"
#include "registration/smoothing.cl"
#endif
