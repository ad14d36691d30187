#include "python/strided.h"

#include <algorithm>

#include "core/arithmetic.h"
#include "core/pixel_traits.h"
#include "core/require.h"

namespace voxcl::python {
namespace {

std::int64_t Signed(std::size_t count) { return static_cast<std::int64_t>(count); }

}  // namespace

Strided::Strided(const ImageFormat& format, const std::vector<std::int64_t>& steps)
    : format_(format), component_step_(Signed(SizeOf(format.type))) {
  const std::size_t dimension = format.grid.dimension;
  format.Validate();
  Require(steps.size() == dimension + (format.components > 1 ? 1 : 0),
          "an array with {} axes does not fit a {}D grid", steps.size(), dimension);
  if (format.components > 1) component_step_ = steps.back();
  std::reverse_copy(steps.data(), steps.data() + dimension, steps_.begin());
  // NumPy gives an axis of length 1 any stride.
  std::int64_t packed = Signed(format.components * SizeOf(format.type));
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (format.grid.size[axis] == 1) steps_[axis] = packed;
    packed = steps_[axis] * Signed(format.grid.size[axis]);
  }
}

std::optional<ImageFormat> Strided::Pitched() const {
  const std::int64_t value = Signed(SizeOf(format_.type));
  if (component_step_ != value || steps_[0] != value * Signed(format_.components) ||
      steps_[1] < Signed(format_.RowBytes()) ||
      steps_[2] < steps_[1] * Signed(format_.grid.size[1]))
    return std::nullopt;
  ImageFormat pitched = format_;
  pitched.row_pitch = steps_[1];
  pitched.slice_pitch = steps_[2];
  return pitched;
}

ImageSource Strided::Source(const void* data, PixelType type) const {
  const std::optional<ImageFormat> pitched = Pitched();
  if (pitched && type == format_.type) return ImageSource(ImageView{*pitched, data});
  return {{format_.grid, type, format_.components},
          [*this, data, type](const Region& box, const MutableImageView& pixels) {
            WithPixel(format_.type, [&](auto pixel) {
              using Pixel = decltype(pixel);
              if (type == format_.type)
                return Gather<Pixel>(data, box, static_cast<Pixel*>(pixels.data));
              Gather<Pixel>(data, box, static_cast<float*>(pixels.data));
            });
          }};
}

// A row is taken in short runs, each through many slices, so that an array in Fortran order is read
// from whole cache lines too.
template <class From, class To>
void Strided::Gather(const void* data, const Region& box, To* target) const {
  constexpr std::size_t kSlices = 16;
  const std::size_t run = std::abs(steps_[0]) > std::abs(steps_[2]) ? 32 : box.size[0];
  const std::size_t components = format_.components;
  const std::int64_t step = steps_[0] / Signed(sizeof(From));
  const auto copy_run = [&](std::size_t x, std::size_t y, std::size_t z) {
    const auto* start = static_cast<const std::byte*>(data) + steps_[0] * Signed(box.first[0] + x) +
                        steps_[1] * Signed(box.first[1] + y) + steps_[2] * Signed(box.first[2] + z);
    const std::size_t count = std::min(run, box.size[0] - x);
    for (std::size_t component = 0; component < components; ++component) {
      const auto* from = reinterpret_cast<const From*>(start + component_step_ * Signed(component));
      To* to = target + ((z * box.size[1] + y) * box.size[0] + x) * components + component;
      for (std::size_t at = 0; at < count; ++at)
        to[at * components] = static_cast<To>(from[Signed(at) * step]);
    }
  };
#pragma omp parallel for if (box.VoxelCount() > kMebibyte)
  for (std::size_t strip = 0; strip < DivideUp(box.size[2], kSlices) * box.size[1]; ++strip) {
    const std::size_t first = strip / box.size[1] * kSlices;
    for (std::size_t x = 0; x < box.size[0]; x += run) {
      for (std::size_t z = first; z < std::min(first + kSlices, box.size[2]); ++z)
        copy_run(x, strip % box.size[1], z);
    }
  }
}

}  // namespace voxcl::python
