#include <voxcl/pinned_image.h>

#include "core/transfer.h"

namespace voxcl {

PinnedImage::PinnedImage(const Device& device, const ImageFormat& format) : format_(format) {
  format.Validate();
  data_ = Transfer::Of(device.GetRuntime()).Pin(format.Bytes());
}

}  // namespace voxcl
