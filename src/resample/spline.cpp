#include "resample/spline.h"

#include <cmath>
#include <utility>

#include "filter/convolve.h"

namespace voxcl {
namespace {

// CUBIC_BORDER of kernels/resample/cubic.cl.
constexpr std::size_t kBorder = 2;

// The prefilter's response falls by a factor of 3.7 a voxel. Cut where the arithmetic no longer
// sees it, it is a short convolution, which is parallel where the usual recursion is not.
Taps Prefilter(PixelType real) {
  const double pole = std::sqrt(3.0) - 2;
  Taps taps(real == PixelType::kFloat64 ? 19 : 13);
  for (std::size_t distance = 0; distance < taps.size(); ++distance) {
    taps[distance] = std::pow(pole, distance);
  }
  return SummingToOne(taps);
}

}  // namespace

Buffer SplineCoefficients(const DeviceImage& image, PixelType real, KernelSampler& sampler) {
  Runtime& runtime = image.GetDevice().GetRuntime();
  const std::size_t axes = sampler.blend.s[2] != 0 ? 3 : 2;
  ImageFormat padded{image.GetGrid(), real};
  for (std::size_t axis = 0; axis < axes; ++axis) padded.grid.size[axis] += 2 * kBorder;

  Buffer newest = runtime.Allocate(padded.Bytes(), "the cubic spline");
  Buffer other = runtime.Allocate(padded.Bytes(), "the cubic spline");
  ImagePart from = image;
  for (std::size_t axis = 0; axis < axes; ++axis) {
    std::swap(newest, other);
    ImagePart to(newest.Memory(), {from.format.grid, real});
    to.format.grid.size[axis] += 2 * kBorder;
    Convolve(runtime, from, to, axis, Prefilter(real), Boundary::kMirror);
    from = to;
  }
  const KernelLayout layout = LayoutOf(padded);
  sampler.layout.row_pitch = layout.row_pitch;
  sampler.layout.slice_pitch = layout.slice_pitch;
  return newest;
}

}  // namespace voxcl
