#include <voxcl/device_image.h>

#include "core/operands.h"
#include "core/require.h"
#include "core/runtime.h"
#include "core/transfer.h"

namespace voxcl {
namespace {

Buffer AllocatePixels(Runtime& runtime, const ImageFormat& format) {
  format.Validate();
  return runtime.Allocate(
      format.Bytes(), fmt::format("a {} image of size {}", Name(format.type), format.grid.size));
}

Buffer AdoptBuffer(const Runtime& runtime, const ImageFormat& format, cl_mem memory) {
  format.Validate();
  Require(memory != nullptr, "the image's buffer is null");
  return runtime.Checked("inspect the given buffer", [&] {
    const compute::buffer buffer(memory);
    Require(buffer.get_memory_type() == CL_MEM_OBJECT_BUFFER,
            "the given memory object is an OpenCL image, but voxcl works on buffers");
    Require(buffer.get_context() == runtime.Context(),
            "the given buffer belongs to another OpenCL context than the one in use on {}",
            runtime.Info().name);
    Require(
        buffer.size() >= format.Bytes(),
        "the given buffer has {} bytes, but a {} image of size {} with a row pitch of {} needs {}",
        buffer.size(), Name(format.type), format.grid.size, format.RowPitch(), format.Bytes());
    return Buffer(buffer);
  });
}

}  // namespace

DeviceImage::DeviceImage(Device device, const ImageFormat& format)
    : device_(std::move(device)),
      format_(format),
      buffer_(std::make_shared<Buffer>(AllocatePixels(device_.GetRuntime(), format))) {}

DeviceImage::DeviceImage(const Device& device, const ImageView& image)
    : DeviceImage(device, image.format.Packed()) {
  RequireHostImage(image.format, image.data, "the image to upload");
  Transfer::Of(device.GetRuntime()).Upload(image, Memory());
}

DeviceImage::DeviceImage(Device device, const ImageFormat& format, cl_mem buffer)
    : device_(std::move(device)),
      format_(format),
      buffer_(std::make_shared<Buffer>(AdoptBuffer(device_.GetRuntime(), format, buffer))) {}

cl_mem DeviceImage::Memory() const { return buffer_->Memory(); }

DeviceImage DeviceImage::PlacedOn(const Grid& grid) const {
  DeviceImage placed = *this;
  placed.format_.grid = grid;
  RequireShape(format_, placed.format_, "the image to place");
  placed.format_.Validate();
  return placed;
}

Image DeviceImage::Download() const {
  Image image(format_.Packed());
  Download(image.MutableView());
  return image;
}

void DeviceImage::Download(const MutableImageView& target) const {
  const std::string role = "the target of the download";
  RequireHostImage(target.format, target.data, role);
  RequireShape(target.format, format_, role);
  device_.Finish();
  Transfer::Of(device_.GetRuntime()).Download(Memory(), format_, target);
}

}  // namespace voxcl
