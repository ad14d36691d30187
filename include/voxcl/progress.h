#pragma once

#include <cstddef>
#include <functional>

namespace voxcl {

/// Called on the caller's thread as work completes. An exception thrown from it cancels the work.
using Progress = std::function<void(std::size_t done, std::size_t total)>;

}  // namespace voxcl
