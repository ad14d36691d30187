#pragma once

namespace voxcl::cli {

/// From now on Ctrl-C and its like remove unfinished files, and then end the process as usual. A
/// limit on a file's size becomes an error of the write. Call this before any thread starts.
void CleanUpOnSignals();

}  // namespace voxcl::cli
