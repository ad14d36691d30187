#pragma once

#include "measure/selected.h"

namespace voxcl {

// ImageStatistics without its checks, for images that voxcl has checked or made. Each component of
// a pixel counts as a value.

/// The floats that a summary leaves out, and counts in `nan_count`.
enum class LeaveOut { kNan, kNanAndInfinity };

/// An integer sum that does not fit 64 bits comes back as a double.
ImageSummary Summarise(const Selected& voxels, LeaveOut leave_out = LeaveOut::kNanAndInfinity);

Histogram MakeHistogram(const Selected& voxels, const HistogramOptions& options);

}  // namespace voxcl
