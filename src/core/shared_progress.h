#pragma once

#include <voxcl/progress.h>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <exception>
#include <utility>
#include <vector>

namespace voxcl {

/// One count for work whose pieces each run through all `steps`, on one thread or on several.
class SharedProgress {
 public:
  /// Thrown on a worker's thread, once the work is cancelled.
  struct Cancelled : std::exception {};

  SharedProgress(Progress callback, std::size_t steps, std::size_t voxels, std::size_t workers)
      : callback_(std::move(callback)), steps_(steps), voxels_(voxels), done_(workers) {}

  /// For a piece of `voxels` that follows `earlier` ones on its worker. A lone worker is on the
  /// caller's thread, and so reports by itself.
  Progress OfPiece(std::size_t worker, std::size_t earlier, std::size_t voxels) {
    if (!callback_ && done_.size() == 1) return nullptr;
    return [=, this](std::size_t steps, std::size_t /*total*/) {
      if (cancelled_) throw Cancelled();
      done_[worker] = earlier * steps_ + voxels * steps;
      if (done_.size() == 1) Report();
    };
  }

  /// Calls the callback if the count has grown. A piece that starts again does not lower it.
  void Report() {
    std::size_t sum = 0;
    for (const std::atomic<std::size_t>& done : done_) sum += done;
    if (callback_ && sum / voxels_ > reported_) callback_(reported_ = sum / voxels_, steps_);
  }

  void Cancel() { cancelled_ = true; }

 private:
  Progress callback_;
  std::size_t steps_;
  std::size_t voxels_;
  std::vector<std::atomic<std::size_t>> done_;
  std::size_t reported_ = 0;
  std::atomic<bool> cancelled_ = false;
};

}  // namespace voxcl
