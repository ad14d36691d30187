#include "core/transfer.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <thread>

#include "core/arithmetic.h"

namespace voxcl {
namespace {

constexpr std::size_t kCopyBlockBytes = 256 * std::size_t{1024};

/// Calls copy(device offset, host offset, bytes) for the pixels in a range of the device's bytes.
template <class Copy>
void ForEachPiece(const ImageFormat& device, const ImageFormat& host, std::size_t begin,
                  std::size_t end, const Copy& copy) {
  if (device.IsPacked() && host.IsPacked()) return copy(begin, begin, end - begin);
  std::size_t y = begin % device.SlicePitch() / device.RowPitch();
  for (std::size_t z = begin / device.SlicePitch(); z * device.SlicePitch() < end; ++z, y = 0) {
    for (; y < device.grid.size[1]; ++y) {
      const std::size_t row = z * device.SlicePitch() + y * device.RowPitch();
      if (row >= end) return;
      const std::size_t from = std::max(row, begin);
      const std::size_t to = std::min(row + device.RowBytes(), end);
      if (from < to)
        copy(from, z * host.SlicePitch() + y * host.RowPitch() + from - row, to - from);
    }
  }
}

/// If an error ends a transfer, its earlier copies must not reach the slots during the next one.
struct Drain {
  cl_command_queue queue;
  ~Drain() { clFinish(queue); }
};

/// The same, on up to `most_threads` threads.
template <class Copy>
void CopyInParallel(const ImageFormat& device, const ImageFormat& host, std::size_t begin,
                    std::size_t end, std::size_t most_threads, const Copy& copy) {
  static const std::size_t cores = std::thread::hardware_concurrency();
  const auto threads = static_cast<int>(std::clamp<std::size_t>(cores, 1, most_threads));
#pragma omp parallel for num_threads(threads) schedule(static) if (end - begin > kCopyBlockBytes)
  for (std::size_t block = begin; block < end; block += kCopyBlockBytes) {
    ForEachPiece(device, host, block, std::min(block + kCopyBlockBytes, end), copy);
  }
}

}  // namespace

bool UsesHostMemory(const Runtime& runtime) {
  return runtime.Info().shares_host_memory && runtime.GetTuning().zero_copy != 0;
}

Transfer::Transfer(Runtime& runtime)
    : runtime_(runtime),
      slot_bytes_(runtime.GetTuning().staging_kib * 1024),
      queue_(runtime.Checked("create a transfer queue", [&] {
        return compute::command_queue(runtime.Context(), compute::device(runtime.Info().id));
      })) {}

Transfer::~Transfer() { clFinish(queue_); }

Transfer& Transfer::Of(Runtime& runtime) {
  return runtime.Keep<Transfer>("transfer", [&] { return std::make_unique<Transfer>(runtime); });
}

Transfer& Transfer::InBackground(Runtime& runtime) {
  return runtime.Keep<Transfer>("background transfer",
                                [&] { return std::make_unique<Transfer>(runtime); });
}

std::shared_ptr<std::byte> Transfer::Pin(std::size_t bytes) {
  runtime_.RequireAllocatable(bytes, "pinned memory");
  auto memory = runtime_.Checked(fmt::format("pin {} bytes", bytes), [&] {
    const compute::buffer buffer(runtime_.Context(), bytes,
                                 CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR);
    void* mapped = queue_.enqueue_map_buffer(buffer, CL_MAP_READ | CL_MAP_WRITE, 0, bytes);
    return std::shared_ptr<std::byte>(
        static_cast<std::byte*>(mapped), [buffer, queue = queue_](std::byte* start) {
          clEnqueueUnmapMemObject(queue, buffer.get(), start, 0, nullptr, nullptr);
          clFinish(queue);
        });
  });
  const std::scoped_lock lock(pinned_mutex_);
  std::erase_if(pinned_, [](const Pinned& old) { return old.start.expired(); });
  pinned_.push_back({memory, bytes});
  return memory;
}

bool Transfer::IsPinned(const void* address) {
  const std::scoped_lock lock(pinned_mutex_);
  return std::ranges::any_of(pinned_, [&](const Pinned& pinned) {
    const auto start = reinterpret_cast<std::uintptr_t>(pinned.start.lock().get());
    return start != 0 && reinterpret_cast<std::uintptr_t>(address) - start < pinned.bytes;
  });
}

// Padded rows are always staged: drivers' rectangular copies disagree on which pitches they take.
bool Transfer::CanCopyDirectly(const ImageFormat& format, const void* host) {
  constexpr std::size_t kLeastShareOfSlot = 8;
  return format.IsPacked() && (UsesHostMemory(runtime_) ||
                               format.Bytes() < slot_bytes_ / kLeastShareOfSlot || IsPinned(host));
}

// Pinning takes tens of milliseconds, so it waits for the first large image.
std::byte* Transfer::Slot(std::size_t chunk) {
  if (!slots_) slots_ = Pin(kSlots * slot_bytes_);
  return slots_.get() + chunk % kSlots * slot_bytes_;
}

void Transfer::Upload(const ImageView& source, cl_mem target, std::size_t offset) {
  const std::size_t bytes = source.format.Packed().Bytes();
  const std::scoped_lock lock(mutex_);
  runtime_.Checked(fmt::format("upload {} bytes", bytes), [&] {
    if (CanCopyDirectly(source.format, source.data)) {
      queue_.enqueue_write_buffer_async(compute::buffer(target), offset, bytes, source.data);
    } else {
      UploadStaged(source, target, offset);
    }
    ThrowOnFailure(clFinish(queue_));
  });
}

void Transfer::Download(cl_mem source, const ImageFormat& format, const MutableImageView& target,
                        std::size_t offset) {
  const std::scoped_lock lock(mutex_);
  runtime_.Checked(fmt::format("download {} bytes", format.Bytes()), [&] {
    if (CanCopyDirectly(format, target.data) && target.format.IsPacked()) {
      queue_.enqueue_read_buffer(compute::buffer(source), offset, format.Bytes(), target.data);
    } else {
      DownloadStaged(source, format, target, offset);
    }
  });
}

void Transfer::WhileMapped(cl_mem buffer, std::size_t bytes, cl_map_flags access,
                           const std::function<void(void*)>& use) {
  const auto unmap = [&](void* start) {
    clEnqueueUnmapMemObject(queue_, buffer, start, 0, nullptr, nullptr);
    clFinish(queue_);
  };
  const std::unique_ptr<void, decltype(unmap)> mapped(
      runtime_.Checked(
          fmt::format("map {} bytes", bytes),
          [&] { return queue_.enqueue_map_buffer(compute::buffer(buffer), access, 0, bytes); }),
      unmap);
  use(mapped.get());
}

void Transfer::UploadStaged(const ImageView& source, cl_mem target, std::size_t offset) {
  const ImageFormat format = source.format.Packed();
  const Drain drain{queue_};
  std::array<compute::event, kSlots> sent;
  for (std::size_t chunk = 0; chunk * slot_bytes_ < format.Bytes(); ++chunk) {
    const std::size_t begin = chunk * slot_bytes_;
    const std::size_t end = std::min(begin + slot_bytes_, format.Bytes());
    std::byte* slot = Slot(chunk);
    runtime_.Wait(sent[chunk % kSlots]);
    CopyInParallel(format, source.format, begin, end, runtime_.GetTuning().copy_threads,
                   [&](std::size_t on_device, std::size_t on_host, std::size_t bytes) {
                     std::memcpy(slot + (on_device - begin),
                                 static_cast<const std::byte*>(source.data) + on_host, bytes);
                   });
    sent[chunk % kSlots] = queue_.enqueue_write_buffer_async(compute::buffer(target),
                                                             offset + begin, end - begin, slot);
    ThrowOnFailure(clFlush(queue_));
  }
}

void Transfer::DownloadStaged(cl_mem source, const ImageFormat& format,
                              const MutableImageView& target, std::size_t offset) {
  const std::size_t chunks = DivideUp(format.Bytes(), slot_bytes_);
  const auto start = [&](std::size_t chunk) {
    return std::min(chunk * slot_bytes_, format.Bytes());
  };
  const Drain drain{queue_};
  std::array<compute::event, kSlots> arrived;
  for (std::size_t chunk = 0, next = 0; chunk < chunks; ++chunk) {
    for (; next < std::min(chunks, chunk + kSlots); ++next) {
      arrived[next % kSlots] = queue_.enqueue_read_buffer_async(
          compute::buffer(source), offset + start(next), start(next + 1) - start(next), Slot(next));
    }
    ThrowOnFailure(clFlush(queue_));
    runtime_.Wait(arrived[chunk % kSlots]);
    const std::byte* slot = Slot(chunk);
    const std::size_t begin = start(chunk);
    CopyInParallel(format, target.format, begin, start(chunk + 1),
                   runtime_.GetTuning().copy_threads,
                   [&](std::size_t on_device, std::size_t on_host, std::size_t bytes) {
                     std::memcpy(static_cast<std::byte*>(target.data) + on_host,
                                 slot + (on_device - begin), bytes);
                   });
  }
}

QueuedUpload::QueuedUpload(Runtime& runtime, const ImageView& source, cl_mem target)
    : runtime_(runtime) {
  Transfer& transfer = Transfer::Of(runtime);
  if (!transfer.CanCopyDirectly(source.format, source.data)) {
    transfer.Upload(source, target);
    return;
  }
  runtime.Checked("upload pixels", [&] {
    ThrowOnFailure(clEnqueueWriteBuffer(runtime.Queue(), target, CL_FALSE, 0, source.format.Bytes(),
                                        source.data, 0, nullptr, nullptr));
  });
}

QueuedUpload::~QueuedUpload() {
  if (std::uncaught_exceptions() > exceptions_) clFinish(runtime_.Queue());
}

const Buffer& Readback::Reserve(Runtime& runtime, std::size_t bytes, const char* purpose) {
  if (bytes > bytes_) {
    host_ = Transfer::Of(runtime).Pin(bytes);
    buffer_ = runtime.Allocate(bytes, purpose);
    bytes_ = bytes;
  }
  return buffer_;
}

}  // namespace voxcl
