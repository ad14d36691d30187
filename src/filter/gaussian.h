#pragma once

#include "filter/convolve.h"

namespace voxcl {

/// ITK's discrete Gaussian: the fewest taps, at least two, that miss no more than `maximum_error`
/// of the whole or reach `largest_radius`, rescaled to sum to one. `sigma` is in voxels; 0 gives a
/// single tap.
Taps DiscreteGaussian(double sigma, double maximum_error, std::size_t largest_radius);

/// Equal passes of a three-tap kernel, as few as give this variance. Unlike a Gaussian that is cut
/// off, it reverses no frequency, which would make a descent along a smoothed force climb.
Taps CompactGaussian(double sigma);

}  // namespace voxcl
