#pragma once

#include <voxcl/fdk.h>

#include <cstddef>
#include <memory>
#include <mutex>
#include <string>

#include "core/runtime.h"

namespace voxcl {

/// A batch of complex rows whose second half is zero padding.
struct FftShape {
  std::size_t length = 0;
  std::size_t rows = 0;

  [[nodiscard]] std::size_t Bytes() const { return length * rows * sizeof(cl_float2); }
  /// The libraries need scratch memory for rows that local memory cannot hold, and may pad it.
  [[nodiscard]] std::size_t MostScratchBytes() const { return 2 * Bytes(); }
};

struct FftMemory {
  Buffer rows;
  Buffer scratch;  ///< For a plan that convolves: a complex gain for each value of the rows.
};

/// An in-place, unnormalised FFT of one shape on one device's queue.
class Fft {
 public:
  enum class Direction { kForward, kBackward };

  virtual ~Fft() = default;
  Fft(const Fft&) = delete;
  Fft& operator=(const Fft&) = delete;

  /// The device's plan for `shape`. A new one is first checked on a known signal, because some
  /// drivers run these libraries without an error and give wrong results.
  static Fft& Of(Runtime& runtime, FftEngine engine, FftShape shape);

  /// The rows are zero.
  [[nodiscard]] FftMemory Allocate() const;

  /// Only the first half of each row is defined after a backward transform.
  void Transform(const FftMemory& memory, Direction direction) {
    const std::scoped_lock lock(mutex_);
    Enqueue(memory.rows.Memory(), memory.scratch.Memory(), direction);
  }

  /// Whether a forward transform goes on to apply the gains, transform back and normalise. The
  /// spectra then never leave local memory. Such a plan has no backward transform.
  [[nodiscard]] virtual bool Convolves() const { return false; }

  /// Whether the padding must really hold zeros before a forward transform.
  [[nodiscard]] virtual bool ReadsPadding() const = 0;

 protected:
  Fft(Runtime& runtime, FftShape shape, const char* library)
      : runtime_(runtime), shape_(shape), library_(library) {}

  [[nodiscard]] Runtime& GetRuntime() const { return runtime_; }

  /// Throws DeviceError unless the library's `status` is 0.
  void Check(int status, const char* action) const;

 private:
  [[nodiscard]] virtual std::size_t ScratchBytes() const = 0;
  [[nodiscard]] virtual bool MayLackMemory(int status) const = 0;
  virtual void Enqueue(cl_mem rows, cl_mem scratch, Direction direction) = 0;
  void Verify();

  Runtime& runtime_;
  FftShape shape_;
  const char* library_;
  std::mutex mutex_;
};

std::unique_ptr<Fft> MakeClFft(Runtime& runtime, FftShape shape);
std::unique_ptr<Fft> MakeVkFft(Runtime& runtime, FftShape shape);

}  // namespace voxcl
