#pragma once

#include <voxcl/fdk.h>

#include <cstddef>
#include <vector>

namespace voxcl {

/// The FFT length for lines of `width` values: at least twice that, so that nothing wraps around.
/// There are only two lengths in an octave, because each one costs a compilation.
std::size_t PaddedLength(std::size_t width);

/// The gain at each of `length` frequencies of the band-limited ramp for samples one unit apart,
/// times the window. It includes the 1 / length that the FFTs leave out.
std::vector<float> RampSpectrum(std::size_t length, RampWindow window, double cut_off);

/// A Hann window as a convolution, centre first, reaching at most `most` samples each way.
std::vector<float> HannTaps(double cut_off, std::size_t most);

}  // namespace voxcl
