#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <voxcl/error.h>

#include <utility>

namespace voxcl {

/// Throws the formatted message unless `condition` holds.
template <class Exception = InvalidArgument, class... Args>
void Require(bool condition, fmt::format_string<Args...> message, Args&&... args) {
  if (!condition) throw Exception(fmt::format(message, std::forward<Args>(args)...));
}

}  // namespace voxcl
