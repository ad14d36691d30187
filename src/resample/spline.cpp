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
std::size_t PrefilterRadius(PixelType real) { return real == PixelType::kFloat64 ? 18 : 12; }

Taps Prefilter(PixelType real) {
  const double pole = std::numbers::sqrt3 - 2;
  Taps taps(PrefilterRadius(real) + 1);
  for (std::size_t distance = 0; distance < taps.size(); ++distance) {
    taps[distance] = std::pow(pole, distance);
  }
  return SummingToOne(taps);
}

}  // namespace

ImageFormat SplineFormat(Size3 size, PixelType real, bool along_z) {
  for (std::size_t axis = 0; axis < (along_z ? 3U : 2U); ++axis) size[axis] += 2 * kBorder;
  return {{size}, real};
}

std::size_t SplineReach(PixelType real) { return kBorder + PrefilterRadius(real); }

Buffer SplineCoefficients(Runtime& runtime, const ImagePart& image, PixelType real,
                          KernelSampler& sampler) {
  const std::size_t axes = sampler.blend.s[2] != 0 ? 3 : 2;
  const ImageFormat padded = SplineFormat(image.format.grid.size, real, axes == 3);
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
