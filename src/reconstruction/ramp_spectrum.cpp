#include "reconstruction/ramp_spectrum.h"

#include <algorithm>
#include <cmath>

#include "core/arithmetic.h"

namespace voxcl {
namespace {

double HannGain(std::size_t frequency, std::size_t length, double cut_off) {
  if (cut_off == 0) return 1;
  const std::size_t frequencies = length / 2 + 1;
  const double end =
      std::max(1.0, std::round(static_cast<double>(frequencies) * std::min(cut_off, 1.0)));
  const auto at = static_cast<double>(frequency);
  return at < end ? (1 + std::cos(kPi * at / end)) / 2 : 0;
}

}  // namespace

std::size_t PaddedLength(std::size_t width) {
  constexpr std::size_t kShortest = 128;
  std::size_t length = kShortest;
  while (length < 2 * width) length *= 2;
  const std::size_t three_quarters = length / 4 * 3;
  return length > kShortest && three_quarters >= 2 * width ? three_quarters : length;
}

// The ramp is built in space and then transformed. Sampling |f| instead would lose the mean.
std::vector<float> RampSpectrum(std::size_t length, double hann) {
  const auto real_length = static_cast<double>(length);
  std::vector<double> cosines(length);
  for (std::size_t at = 0; at < length; ++at) {
    cosines[at] = std::cos(2 * kPi * static_cast<double>(at) / real_length);
  }
  std::vector<double> gains(length / 2 + 1, 0.25);
  for (std::size_t tap = 1; tap < length / 2; tap += 2) {
    const double both_sides = -2 / (kPi * kPi * static_cast<double>(tap * tap));
    std::size_t phase = 0;
    for (double& gain : gains) {
      gain += both_sides * cosines[phase];
      phase += phase + tap < length ? tap : tap - length;
    }
  }
  std::vector<float> spectrum(length);
  for (std::size_t at = 0; at < length; ++at) {
    const std::size_t frequency = std::min(at, length - at);
    spectrum[at] =
        static_cast<float>(gains[frequency] * HannGain(frequency, length, hann) / real_length);
  }
  return spectrum;
}

}  // namespace voxcl
