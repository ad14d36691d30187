#pragma once

#include <voxcl/statistics.h>

#include <functional>
#include <optional>

#include "core/pieces.h"

namespace voxcl {

/// The selected voxels of an image, which come to the device a box at a time.
class Selected {
 public:
  struct Box {
    Region region;
    AnyPiece image;
    std::optional<AnyPiece> mask;
  };

  Selected(Device device, AnyImage image, const Selection& selection);
  // NOLINTNEXTLINE(google-explicit-constructor): all voxels are a selection too.
  Selected(const DeviceImage& image) : Selected(image.GetDevice(), image, {}) {}

  [[nodiscard]] Runtime& GetRuntime() const { return device_.GetRuntime(); }
  [[nodiscard]] PixelType Type() const { return FormatOf(image_).type; }

  /// If `visit` runs out of memory it must leave no trace, since it gets those voxels again.
  void ForEach(const std::function<void(const Box&)>& visit) const;

 private:
  Device device_;
  AnyImage image_;
  std::optional<AnyImage> mask_;
  Region region_;
  mutable std::optional<Box> whole_;  ///< If it fits, it stays for the next pass.
};

}  // namespace voxcl
