#include "reconstruction/ramp_spectrum.h"

#include <algorithm>
#include <cmath>

#include "core/arithmetic.h"

namespace voxcl {
namespace {

// RTK's windows, and its rule for where they end.
double WindowGain(std::size_t frequency, std::size_t length, RampWindow window, double cut_off) {
  const std::size_t frequencies = length / 2 + 1;
  const double end =
      std::max(1.0, std::round(static_cast<double>(frequencies) * std::min(cut_off, 1.0)));
  if (static_cast<double>(frequency) >= end) return 0;
  const double angle = kPi * static_cast<double>(frequency) / end;
  switch (window) {
    case RampWindow::kSheppLogan:
      return frequency == 0 ? 1 : std::sin(angle / 2) / (angle / 2);
    case RampWindow::kCosine:
      return std::cos(angle / 2);
    case RampWindow::kHamming:
      return 0.54 + 0.46 * std::cos(angle);
    case RampWindow::kHann:
      return 0.5 + 0.5 * std::cos(angle);
    default:
      return 1;
  }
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
std::vector<float> RampSpectrum(std::size_t length, RampWindow window, double cut_off) {
  const auto real_length = static_cast<double>(length);
  std::vector<double> cosines(length);
  for (std::size_t at = 0; at < length; ++at) {
    cosines[at] = std::cos(2 * kPi * static_cast<double>(at) / real_length);
  }
  // With only odd taps, the gains at a frequency and at Nyquist's less that one add up to a half.
  std::vector<double> gains(length / 4 + 1, 0.25);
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
    const double gain =
        frequency < gains.size() ? gains[frequency] : 0.5 - gains[length / 2 - frequency];
    spectrum[at] =
        static_cast<float>(gain * WindowGain(frequency, length, window, cut_off) / real_length);
  }
  return spectrum;
}

std::vector<float> HannTaps(double cut_off, std::size_t most) {
  // Beyond this many lobes a tap is under 1e-5 of the central one.
  constexpr double kLobes = 32;
  const double band = std::min(cut_off, 1.0);
  const auto radius =
      static_cast<std::size_t>(std::min(band == 1 ? 1 : kLobes / band, static_cast<double>(most)));
  const auto sinc = [](double x) { return x == 0 ? 1 : std::sin(kPi * x) / (kPi * x); };
  std::vector<float> taps;
  double sum = 0;
  for (std::size_t distance = 0; distance <= radius; ++distance) {
    const double x = band * static_cast<double>(distance);
    taps.push_back(static_cast<float>(2 * sinc(x) + sinc(x - 1) + sinc(x + 1)));
    sum += (distance == 0 ? 1.0 : 2.0) * taps.back();
  }
  for (float& tap : taps) tap = static_cast<float>(tap / sum);
  return taps;
}

}  // namespace voxcl
