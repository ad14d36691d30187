#include "filter/convolve.h"

#include <numeric>
#include <utility>

#include "core/kernel_sources.h"
#include "core/pixel_options.h"
#include "core/pixel_traits.h"

namespace voxcl {
namespace {

Size3 SizeOf(const KernelPart& part) {
  const auto along = [&](int axis) { return static_cast<std::size_t>(part.layout.size.s[axis]); };
  return {along(0), along(1), along(2)};
}

}  // namespace

KernelPart Describe(const ImagePart& part, bool swap_y_and_z) {
  KernelLayout layout = LayoutOf(part.format);
  layout.size.s[0] *= Int(part.format.components);
  if (swap_y_and_z) {
    std::swap(layout.size.s[1], layout.size.s[2]);
    std::swap(layout.row_pitch, layout.slice_pitch);
  }
  return {layout, static_cast<cl_long>(part.first)};
}

Taps SummingToOne(Taps taps) {
  const double sum = 2 * std::accumulate(taps.begin(), taps.end(), 0.0) - taps[0];
  for (double& tap : taps) tap /= sum;
  return taps;
}

void Convert(Runtime& runtime, const ImagePart& input, const ImagePart& output) {
  const PixelType from = input.format.type;
  const PixelType to = output.format.type;
  const PixelPath path{from, to,
                       ArithmeticType(runtime, TraitsOf(from).IsWide() || TraitsOf(to).IsWide())};
  Sweep(runtime, ConvolveKernels::GetOpenCLSource(), path.Options(runtime), "Convert",
        SizeOf(Describe(output)), input.memory, Describe(input), output.memory, Describe(output));
}

DeviceImage FloatCopy(const DeviceImage& image) {
  DeviceImage copy(image.GetDevice(),
                   ImageFormat{image.GetGrid(), PixelType::kFloat32, image.Format().components});
  Convert(image.GetDevice().GetRuntime(), image, copy);
  return copy;
}

void Convolve(Runtime& runtime, const ImagePart& input, const ImagePart& output, std::size_t axis,
              const Taps& taps, Boundary boundary) {
  const Tuning& tuning = runtime.GetTuning();
  const PixelType real = output.format.type;
  const bool along_x = axis == 0;
  const char* name = along_x ? "ConvolveAlongX" : "ConvolveAlongY";
  const BuildOptions options = PixelPath{input.format.type, real, real}
                                   .Options(runtime)
                                   .Define("RADIUS", taps.size() - 1)
                                   .Define("MIRROR", boundary == Boundary::kMirror)
                                   .Define("RUN", tuning.convolve_run)
                                   .Only(name);
  const KernelPart to = Describe(output, axis == 2);
  const Size3 size = SizeOf(to);
  Kernel(runtime, ConvolveKernels::GetOpenCLSource(), options, name,
         along_x ? SweepGroup(tuning) : RowGroup(tuning))
      .Launch(along_x
                  ? SweepItems(tuning, size)
                  : RowItems(tuning, {size[0], DivideUp(size[1], tuning.convolve_run), size[2]}),
              input.memory, Describe(input, axis == 2), output.memory, to, AsReals(real, taps));
}

}  // namespace voxcl
