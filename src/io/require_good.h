#pragma once

#include <voxcl/error.h>

#include <cerrno>
#include <system_error>

namespace voxcl {

/// Throws the system's reason, unless a stream or the result of a call on a file is true.
template <class Outcome>
void RequireGood(const Outcome& outcome) {
  if (!outcome) throw InvalidArgument(std::generic_category().message(errno));
}

}  // namespace voxcl
