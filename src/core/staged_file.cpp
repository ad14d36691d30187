#include "core/staged_file.h"
#include "core/extension.h"

#include <fstream>
#include <mutex>
#include <random>
#include <set>
#include <vector>

#include "core/require.h"

namespace voxcl {
namespace fs = std::filesystem;
namespace {

// As when a file is rewritten in place, a link is followed and the permissions stay.
void Replace(const fs::path& source, const fs::path& target) {
  if (!fs::exists(target)) return fs::rename(source, target);
  fs::permissions(source, fs::status(target).permissions());
  fs::rename(source, fs::canonical(target));
}

struct Folders {
  std::mutex mutex;
  std::set<fs::path> staged;
};

// Never destroyed, since a signal can come while the process exits.
Folders& LiveFolders() {
  static auto* folders = new Folders;
  return *folders;
}

}  // namespace

StagedFile::StagedFile(const fs::path& target) : target_(target) {
  std::error_code error;
  Require<FileError>(
      target.has_filename() && (!fs::exists(target, error) || fs::is_regular_file(target, error)),
      "cannot write \"{}\": that is not the name of a regular file", target.string());
  std::random_device random;
  folder_ = target.parent_path() / fmt::format(".voxcl-{:08x}{:08x}", random(), random());
  const std::scoped_lock lock(LiveFolders().mutex);
  fs::create_directory(folder_, error);
  Require<FileError>(!error, "cannot write {}: {}", target.string(), error.message());
  LiveFolders().staged.insert(folder_);
  // Some file systems have no permissions to set.
  fs::permissions(folder_, fs::perms::group_all | fs::perms::others_all, fs::perm_options::remove,
                  error);
}

StagedFile::~StagedFile() {
  std::error_code ignored;
  fs::remove_all(folder_, ignored);
  const std::scoped_lock lock(LiveFolders().mutex);
  LiveFolders().staged.erase(folder_);
}

fs::path StagedFile::Path() const {
  return folder_ / WithExtension(target_.filename(), Extension(target_));
}

void StagedFile::AbandonAll() {
  LiveFolders().mutex.lock();
  std::error_code ignored;
  for (const fs::path& folder : LiveFolders().staged) fs::remove_all(folder, ignored);
}

void StagedFile::Commit() {
  const std::scoped_lock lock(LiveFolders().mutex);
  try {
    const std::vector<fs::path> written(fs::directory_iterator(folder_), {});
    for (const fs::path& file : written) {
      if (file != Path()) Replace(file, target_.parent_path() / file.filename());
    }
    Replace(Path(), target_);
  } catch (const fs::filesystem_error& error) {
    throw FileError(fmt::format("cannot write {}: {}", target_.string(), error.code().message()));
  }
}

void WriteWholeFile(const fs::path& path, std::string_view contents) {
  StagedFile staged(path);
  std::ofstream stream(staged.Path(), std::ios::binary);
  stream << contents;
  stream.close();
  Require<FileError>(stream.good(), "cannot write {}: {}", path.string(),
                     std::generic_category().message(errno));
  staged.Commit();
}

}  // namespace voxcl
