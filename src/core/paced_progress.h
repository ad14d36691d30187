#pragma once

#include <voxcl/progress.h>

#include <cstddef>
#include <utility>

#include "core/runtime.h"

namespace voxcl {

/// Reports work when it has run, not when it is queued. It trails the queue by one step, so the
/// device always has work. Without a callback it never waits.
class PacedProgress {
 public:
  PacedProgress(Runtime& runtime, Progress callback, std::size_t total)
      : runtime_(runtime), callback_(std::move(callback)), total_(total) {}

  /// Notes that the work up to `done` is in the queue.
  void Queued(std::size_t done) {
    if (!callback_) return;
    const compute::event mark = runtime_.Mark();
    Finish();
    pending_ = mark;
    pending_done_ = done;
  }

  /// Waits for the last step and reports it.
  void Finish() {
    if (pending_done_ == 0) return;
    runtime_.Wait(pending_);
    callback_(std::exchange(pending_done_, 0), total_);
  }

 private:
  Runtime& runtime_;
  Progress callback_;
  std::size_t total_;
  compute::event pending_;
  std::size_t pending_done_ = 0;
};

}  // namespace voxcl
