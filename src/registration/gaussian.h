#pragma once

#include <vector>

namespace voxcl {

/// ITK's discrete Gaussian, centre first: the fewest taps, at least two, that miss no more than
/// `maximum_error` of the whole, rescaled to sum to one. `sigma` is in voxels.
std::vector<double> DiscreteGaussian(double sigma, double maximum_error);

}  // namespace voxcl
