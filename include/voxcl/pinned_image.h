#pragma once

#include <voxcl/device.h>
#include <voxcl/export.h>
#include <voxcl/image.h>

#include <cstddef>
#include <memory>

namespace voxcl {

/// A host image in memory that one device copies at the full speed of its bus, such as a camera's
/// frame. It is slow to make, so keep it. Copies refer to the same pixels, which start
/// uninitialised.
class VOXCL_EXPORT PinnedImage {
 public:
  PinnedImage(const Device& device, const ImageFormat& format);

  [[nodiscard]] const ImageFormat& Format() const { return format_; }

  template <class Pixel = void>
  [[nodiscard]] Pixel* Data() const {
    return static_cast<Pixel*>(data_.get());
  }

  // NOLINTNEXTLINE(google-explicit-constructor): an image is usable wherever a view is.
  operator ImageView() const { return {format_, data_.get()}; }
  [[nodiscard]] MutableImageView MutableView() const { return {format_, data_.get()}; }

 private:
  ImageFormat format_;
  std::shared_ptr<void> data_;
};

}  // namespace voxcl
