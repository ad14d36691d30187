#include <voxcl/image_stream.h>

#include <mutex>
#include <utility>

#include "core/operands.h"
#include "core/require.h"
#include "core/runtime.h"

namespace voxcl {
namespace {

/// Copies of the result share the callback, and call it one at a time.
template <class Callback>
Callback Serialised(Callback callback) {
  Require(callback != nullptr, "an image stream needs a callback");
  const auto shared = std::make_shared<std::pair<Callback, std::mutex>>();
  shared->first = std::move(callback);
  return [shared](const Region& region, const auto& pixels) {
    const std::lock_guard lock(shared->second);
    shared->first(region, pixels);
  };
}

/// A plain blocking read has the least delay, which counts most for a small box. It takes a slice
/// at a time, because OpenCL wants a slice pitch of whole rows.
void ReadBox(const DeviceImage& image, const Region& box, const MutableImageView& pixels) {
  const Size3 size{pixels.format.RowBytes(), box.size[1], 1};
  const std::size_t pitch = image.Format().RowPitch();
  Runtime& runtime = image.GetDevice().GetRuntime();
  for (std::size_t z = 0; z < box.size[2]; ++z) {
    const std::size_t start = image.Format().Offset({box.first[0], box.first[1], box.first[2] + z});
    runtime.Checked("read a box of an image", [&] {
      runtime.Queue().enqueue_read_buffer_rect(
          compute::buffer(image.Memory()), Size3{start % pitch, start / pitch, 0}.data(),
          Size3{}.data(), size.data(), pitch, 0, 0, 0,
          static_cast<std::byte*>(pixels.data) + z * pixels.format.SlicePitch());
    });
  }
}

}  // namespace

ImageSource::ImageSource(const ImageFormat& format, Reader reader)
    : format_(format.Packed()), reader_(Serialised(std::move(reader))) {
  format_.Validate();
}

ImageSource::ImageSource(const ImageView& image) : format_(image.format), view_(image) {
  RequireHostImage(image.format, image.data, "the input");
}

ImageSource::ImageSource(Image&& image) : ImageSource(ImageView(image)) {
  owned_ = std::make_shared<const Image>(std::move(image));
}

ImageSource::ImageSource(const DeviceImage& image)
    : ImageSource(image.Format(), [image](const Region& region, const MutableImageView& pixels) {
        ReadBox(image, region, pixels);
      }) {}

void ImageSource::Read(const Region& region, const MutableImageView& pixels) const {
  RequireShape(pixels.format, format_.Part(region), "the target of the read");
  if (view_) return CopyPixels(view_->Part(region), pixels);
  Require(pixels.format.IsPacked(), "the target of the read must have no padding");
  reader_(region, pixels);
}

Image ImageSource::Read(const Region& region) const {
  Image image(format_.Part(region).Packed());
  Read(region, image.MutableView());
  return image;
}

ImageTarget::ImageTarget(const ImageFormat& format, Writer writer)
    : format_(format.Packed()), writer_(Serialised(std::move(writer))) {
  format_.Validate();
}

ImageTarget::ImageTarget(const MutableImageView& image) : format_(image.format), view_(image) {
  RequireHostImage(image.format, image.data, "the output");
}

ImageTarget ImageTarget::PlacedOn(const Grid& grid) const {
  RequireShape(format_, {grid, format_.type, format_.components}, "the output");
  ImageTarget placed = *this;
  placed.format_.grid = grid;
  if (placed.view_) placed.view_->format.grid = grid;
  return placed;
}

void ImageTarget::Write(const Region& region, const ImageView& pixels) const {
  RequireShape(pixels.format, format_.Part(region), "the image to write");
  if (view_) return CopyPixels(pixels, view_->Part(region));
  writer_(region, pixels);
}

}  // namespace voxcl
