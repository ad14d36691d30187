#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <memory>
#include <span>
#include <string>

struct inflate_state;

namespace voxcl {

// Gzip files of any size. Every failure is an InvalidArgument.

void Gzip(const std::filesystem::path& from, const std::filesystem::path& to);

/// By its first bytes, since names mislead.
bool IsGzip(const std::filesystem::path& path);

/// Inflates a file from its start. It may consist of several members, as bgzip's do.
class GzipReader {
 public:
  explicit GzipReader(const std::filesystem::path& path);
  ~GzipReader();
  GzipReader(const GzipReader&) = delete;
  GzipReader& operator=(const GzipReader&) = delete;

  /// Returns how many bytes it read, which is fewer only past the last member.
  std::size_t Read(std::span<char> bytes);

  /// The same without keeping them. Checksums are compared only past the last byte.
  std::uint64_t Skip(std::uint64_t bytes = UINT64_MAX);

 private:
  void Refill();
  bool FindMember();

  std::ifstream file_;
  std::string packed_;
  std::unique_ptr<inflate_state> state_;
};

}  // namespace voxcl
