// Statistics and histograms of the selected voxels of an image.

#include "measure/strips.cl"

#if WANTED(Summarise)
#include "measure/summarise.cl"
#endif

#if WANTED(CountSlots)
#include "measure/histogram.cl"
#endif
