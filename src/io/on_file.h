#pragma once

#include <voxcl/itk/export.h>

#include <exception>
#include <filesystem>

#include "core/plain_numbers.h"

namespace voxcl {

/// In a handler, turns ITK's exception or an InvalidArgument into a FileError of one line.
[[noreturn]] VOXCL_ITK_EXPORT void RethrowForFile(const char* action,
                                                  const std::filesystem::path& path);

/// Runs the calls that `action`, "read" or "write", a file. Their errors then name it.
template <class Calls>
decltype(auto) OnFile(const char* action, const std::filesystem::path& path, Calls&& calls) {
  const PlainNumbers plain;
  try {
    return calls();
  } catch (const std::exception&) {
    RethrowForFile(action, path);
  }
}

}  // namespace voxcl
