#pragma once

#include <voxcl/export.h>

#include <cstddef>
#include <functional>
#include <memory>

namespace voxcl {

/// Called on the caller's thread as work completes. An exception thrown from it cancels the work.
using Progress = std::function<void(std::size_t done, std::size_t total)>;

/// While this lives, every operation on its thread calls `check` between launches, and queues only
/// a fraction of a second of work ahead. An exception thrown from `check` cancels the operation.
/// `check` must be quick, and must not call voxcl.
class VOXCL_EXPORT Interruption {
 public:
  explicit Interruption(std::function<void()> check);
  ~Interruption();
  Interruption(const Interruption&) = delete;
  Interruption& operator=(const Interruption&) = delete;

  struct State;

 private:
  std::unique_ptr<State> state_;
};

}  // namespace voxcl
