#pragma once

#include <voxcl/image.h>

#include <array>
#include <cstddef>
#include <mutex>

#include "core/runtime.h"

namespace voxcl {

/// Moves pixels between ordinary host memory and a device. Drivers copy such memory at a fraction
/// of the bus speed, so large images go through a ring of pinned slots that several threads fill.
/// Copies use a queue of their own, and so overlap with kernels.
class Transfer {
 public:
  explicit Transfer(Runtime& runtime);
  ~Transfer();
  Transfer(const Transfer&) = delete;
  Transfer& operator=(const Transfer&) = delete;

  static Transfer& Of(Runtime& runtime);

  /// Fills `target`, which has no padding and which no queued kernel uses. Returns when done.
  void Upload(const ImageView& source, cl_mem target);

  /// Waits for the device's queue, then copies. Returns when done.
  void Download(cl_mem source, const ImageFormat& format, const MutableImageView& target);

 private:
  static constexpr std::size_t kSlots = 4;

  [[nodiscard]] bool CanCopyDirectly(const ImageFormat& format) const;
  std::byte* Slot(std::size_t chunk);
  void UploadStaged(const ImageView& source, cl_mem target);
  void DownloadStaged(cl_mem source, const ImageFormat& format, const MutableImageView& target);

  Runtime& runtime_;
  std::size_t slot_bytes_;
  std::mutex mutex_;
  compute::command_queue queue_;
  compute::buffer pinned_;
  std::byte* slots_ = nullptr;
};

/// Whether kernels should work on host pixels in place.
bool UsesHostMemory(const Runtime& runtime);

}  // namespace voxcl
