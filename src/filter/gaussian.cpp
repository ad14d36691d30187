#include "filter/gaussian.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "core/require.h"

namespace voxcl {
namespace {

constexpr double kLargestSigma = 1000;

// Tap k is exp(-t) I_k(t). The ratio of neighbours has a recurrence that is stable from the tail
// inwards, and that does not overflow where the Bessel functions themselves would.
Taps WholeKernel(double sigma) {
  Taps taps(static_cast<std::size_t>(10 * sigma) + 20, 1.0);
  double ratio = 0;
  for (std::size_t distance = taps.size() - 1; distance > 0; --distance) {
    ratio = 1 / (2 * static_cast<double>(distance) / (sigma * sigma) + ratio);
    taps[distance] = ratio;
  }
  std::partial_sum(taps.begin(), taps.end(), taps.begin(), std::multiplies<>());
  return SummingToOne(taps);
}

}  // namespace

Taps DiscreteGaussian(double sigma, double maximum_error, std::size_t largest_radius) {
  Require(sigma >= 0 && sigma <= kLargestSigma, "a sigma of {} voxels is not from 0 to {}", sigma,
          kLargestSigma);
  Require(maximum_error > 0 && maximum_error < 1,
          "the Gaussian's error is {}, but must be between 0 and 1", maximum_error);
  if (sigma == 0) return {1};
  Taps taps = WholeKernel(sigma);
  // ITK looks at its limit only from the third tap on.
  const std::size_t limit = std::clamp<std::size_t>(largest_radius, 2, taps.size() - 1);
  std::size_t radius = 1;
  for (double sum = taps[0] + 2 * taps[1]; sum < 1 - maximum_error && radius < limit;) {
    sum += 2 * taps[++radius];
  }
  Require(radius <= kLargestRadius, "a sigma of {} needs a radius of {} voxels; the limit is {}",
          sigma, radius, kLargestRadius);
  taps.resize(radius + 1);
  return SummingToOne(taps);
}

// An even number of passes squares the response. One pass adds at most 2/3 to the variance.
Taps CompactGaussian(double sigma) {
  const double variance = sigma * sigma;
  const double passes = 2 * std::max(1.0, std::ceil(0.75 * variance));
  const double side = variance / (2 * passes);
  Taps taps(static_cast<std::size_t>(passes) + 1);
  taps[0] = 1;
  for (std::size_t pass = 1; pass < taps.size(); ++pass) {
    Taps old = taps;
    old.push_back(0);
    for (std::size_t at = 0; at < taps.size(); ++at) {
      taps[at] += side * (old[at == 0 ? 1 : at - 1] + old[at + 1] - 2 * old[at]);
    }
  }
  return taps;
}

}  // namespace voxcl
