#pragma once

#include <voxcl/export.h>

#include <filesystem>
#include <string_view>

namespace voxcl {

/// Lets a file be written beside its target, and replace the target only once it is whole.
/// The file keeps its name in a private folder, so headers that name a data file stay right.
class VOXCL_EXPORT StagedFile {
 public:
  /// Throws FileError if `target` cannot be written.
  explicit StagedFile(const std::filesystem::path& target);
  ~StagedFile();
  StagedFile(const StagedFile&) = delete;
  StagedFile& operator=(const StagedFile&) = delete;

  /// Its extension is in lower case, which is all that some writers know.
  [[nodiscard]] std::filesystem::path Path() const;

  /// Moves everything that was written into place, the named file last.
  void Commit();

  /// For a process that is about to end without unwinding: removes all that is staged. Threads that
  /// stage or commit a file afterwards wait for ever.
  static void AbandonAll();

 private:
  std::filesystem::path target_;
  std::filesystem::path folder_;
};

/// Replaces `path` with `contents`, or throws FileError and leaves it as it was.
VOXCL_EXPORT void WriteWholeFile(const std::filesystem::path& path, std::string_view contents);

}  // namespace voxcl
