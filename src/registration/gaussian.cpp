#include "registration/gaussian.h"

#include <cmath>

namespace voxcl {

std::vector<double> DiscreteGaussian(double sigma, double maximum_error) {
  const double variance = sigma * sigma;
  const auto tap = [&](std::size_t distance) {
    return std::exp(-variance) * std::cyl_bessel_i(static_cast<double>(distance), variance);
  };
  std::vector<double> taps{tap(0)};
  double sum = taps[0];
  do {
    taps.push_back(tap(taps.size()));
    sum += 2 * taps.back();
  } while (sum < 1 - maximum_error);
  for (double& value : taps) value /= sum;
  return taps;
}

}  // namespace voxcl
