#pragma once

#include <voxcl/image_stream.h>

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

namespace voxcl::python {

/// An array's pixels, however they lie in memory.
class Strided {
 public:
  /// `steps` are NumPy's strides: in bytes, slowest axis first, and the components' last if any.
  Strided(const ImageFormat& format, const std::vector<std::int64_t>& steps);

  /// The format, if the layout is one that pitches describe.
  [[nodiscard]] std::optional<ImageFormat> Pitched() const;

  /// The pixels at `data` as `type`, which is theirs or float32. Those that cannot be used in place
  /// are gathered a box at a time.
  [[nodiscard]] ImageSource Source(const void* data, PixelType type) const;

 private:
  template <class From, class To>
  void Gather(const void* data, const Region& box, To* target) const;

  ImageFormat format_;
  std::array<std::int64_t, 3> steps_{};  ///< Along x, y and z.
  std::int64_t component_step_;
};

}  // namespace voxcl::python
