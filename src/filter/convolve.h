#pragma once

#include <voxcl/device_image.h>

#include <array>
#include <vector>

#include "core/image_part.h"
#include "core/kernel.h"

namespace voxcl {

/// Mirrors Part in kernels/common/layout.cl.
struct KernelPart {
  KernelLayout layout;
  cl_long first;
};

/// The kernels see rows of single values, and know no z axis but as y.
KernelPart Describe(const ImagePart& part, bool swap_y_and_z = false);

/// A symmetric kernel, centre first.
using Taps = std::vector<double>;
inline constexpr std::size_t kLargestRadius = 128;

Taps SummingToOne(Taps taps);

/// What lies beyond an image: its edge voxel again, or its reflection about that voxel.
enum class Boundary { kRepeat, kMirror };

/// Queues a copy into another pixel type, with the same size and components.
void Convert(Runtime& runtime, const ImagePart& input, const ImagePart& output);

/// A packed float32 copy.
DeviceImage FloatCopy(const DeviceImage& image);

/// Queues a convolution along one axis, computed in the output's type: float32 or float64. An
/// output that is longer on that axis extends the input equally at both ends.
void Convolve(Runtime& runtime, const ImagePart& input, const ImagePart& output, std::size_t axis,
              const Taps& taps, Boundary boundary);

}  // namespace voxcl
