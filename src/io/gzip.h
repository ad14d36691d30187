#pragma once

#include <filesystem>

namespace voxcl {

/// Compresses a file of any size on all cores, into one gzip stream. Every failure is an
/// InvalidArgument.
void Gzip(const std::filesystem::path& from, const std::filesystem::path& to);

}  // namespace voxcl
