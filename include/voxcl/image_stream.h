#pragma once

#include <voxcl/device_image.h>
#include <voxcl/export.h>
#include <voxcl/image.h>

#include <functional>
#include <memory>
#include <optional>
#include <variant>

namespace voxcl {

// Images that an operation reads or writes a box at a time, so that they need not fit in memory.
// Boxes come in any order, and one may come again. The callbacks may run on any thread, but each
// runs on one at a time. An exception from one ends the operation.

class VOXCL_EXPORT ImageSource {
 public:
  /// Fills `pixels`, which have no padding, with the voxels of `region`.
  using Reader = std::function<void(const Region& region, const MutableImageView& pixels)>;

  ImageSource(const ImageFormat& format, Reader reader);
  /// The pixels are not copied, so they must outlive the source.
  explicit ImageSource(const ImageView& image);
  explicit ImageSource(Image&& image);
  /// Each read waits for queued work, and downloads its box.
  explicit ImageSource(const DeviceImage& image);

  [[nodiscard]] const ImageFormat& Format() const { return format_; }
  [[nodiscard]] const Grid& GetGrid() const { return format_.grid; }

  /// All of the pixels, if they are in host memory.
  [[nodiscard]] const std::optional<ImageView>& InMemory() const { return view_; }

  /// `pixels` have the size of `region`, and no padding.
  void Read(const Region& region, const MutableImageView& pixels) const;
  [[nodiscard]] Image Read(const Region& region) const;

 private:
  ImageFormat format_;
  Reader reader_;
  std::optional<ImageView> view_;
  std::shared_ptr<const Image> owned_;
};

/// An input that is on the device already, or that goes there a box at a time.
using AnyImage = std::variant<DeviceImage, ImageSource>;

class VOXCL_EXPORT ImageTarget {
 public:
  /// Takes the voxels of `region`. `pixels` may have padding, and last only for the call.
  using Writer = std::function<void(const Region& region, const ImageView& pixels)>;

  ImageTarget(const ImageFormat& format, Writer writer);
  explicit ImageTarget(const MutableImageView& image);

  [[nodiscard]] const ImageFormat& Format() const { return format_; }
  [[nodiscard]] const Grid& GetGrid() const { return format_.grid; }
  [[nodiscard]] const std::optional<MutableImageView>& InMemory() const { return view_; }

  /// The same pixels, taken to lie on another grid of the same size.
  [[nodiscard]] ImageTarget PlacedOn(const Grid& grid) const;

  void Write(const Region& region, const ImageView& pixels) const;

 private:
  ImageFormat format_;
  Writer writer_;
  std::optional<MutableImageView> view_;
};

}  // namespace voxcl
