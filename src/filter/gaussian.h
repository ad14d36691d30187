#pragma once

#include "filter/convolve.h"

namespace voxcl {

/// ITK's discrete Gaussian: the fewest taps, at least two, that miss no more than `maximum_error`
/// of the whole or reach `largest_radius`, rescaled to sum to one. `sigma` is in voxels; 0 gives a
/// single tap.
Taps DiscreteGaussian(double sigma, double maximum_error, std::size_t largest_radius);

}  // namespace voxcl
