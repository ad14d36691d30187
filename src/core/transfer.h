#pragma once

#include <voxcl/image.h>

#include <array>
#include <cstddef>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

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
  /// A second one, for downloads that run beside the first one's uploads.
  static Transfer& InBackground(Runtime& runtime);

  // Offsets are in bytes. No queued kernel may use the buffer, and each call returns when done.

  /// The pixels have no padding in `target`.
  void Upload(const ImageView& source, cl_mem target, std::size_t offset = 0);
  void Download(cl_mem source, const ImageFormat& format, const MutableImageView& target,
                std::size_t offset = 0);

  /// Gives `use` the start of a buffer in host memory.
  void WhileMapped(cl_mem buffer, std::size_t bytes, cl_map_flags access,
                   const std::function<void(void*)>& use);

  /// Whether an image at `host` is copied as fast without staging.
  [[nodiscard]] bool CanCopyDirectly(const ImageFormat& format, const void* host);

  /// Host memory that the device copies at the bus's speed. Images in it are never staged.
  std::shared_ptr<std::byte> Pin(std::size_t bytes);

 private:
  static constexpr std::size_t kSlots = 4;

  [[nodiscard]] bool IsPinned(const void* address);
  std::byte* Slot(std::size_t chunk);
  void UploadStaged(const ImageView& source, cl_mem target, std::size_t offset);
  void DownloadStaged(cl_mem source, const ImageFormat& format, const MutableImageView& target,
                      std::size_t offset);

  Runtime& runtime_;
  std::size_t slot_bytes_;
  std::mutex mutex_;
  compute::command_queue queue_;
  std::shared_ptr<std::byte> slots_;

  struct Pinned {
    std::weak_ptr<std::byte> start;
    std::size_t bytes;
  };
  std::mutex pinned_mutex_;
  std::vector<Pinned> pinned_;
};

/// An upload that the next kernel follows without a wait on the host, unless it needs staging. The
/// caller waits for that kernel while this lives.
class QueuedUpload {
 public:
  QueuedUpload(Runtime& runtime, const ImageView& source, cl_mem target);
  /// If an exception unwinds the call instead, waits until the pixels have been read.
  ~QueuedUpload();
  QueuedUpload(const QueuedUpload&) = delete;
  QueuedUpload& operator=(const QueuedUpload&) = delete;

 private:
  Runtime& runtime_;
  int exceptions_ = std::uncaught_exceptions();
};

/// A buffer for small results, which come back through pinned memory. Allocating either takes
/// longer than a small operation, so both are kept and grow as needed.
class Readback {
 public:
  /// Returns the buffer, with at least `bytes`.
  const Buffer& Reserve(Runtime& runtime, std::size_t bytes, const char* purpose);

  /// Waits for queued work. The values last until the next call.
  template <class Value>
  const Value* Fetch(Runtime& runtime, std::size_t count) {
    runtime.Read(buffer_.Memory(), host_.get(), count * sizeof(Value));
    return reinterpret_cast<const Value*>(host_.get());
  }

 private:
  Buffer buffer_;
  std::shared_ptr<std::byte> host_;
  std::size_t bytes_ = 0;
};

/// Whether kernels should work on host pixels in place.
bool UsesHostMemory(const Runtime& runtime);

}  // namespace voxcl
