#pragma once

#include <voxcl/image_stream.h>

#include <filesystem>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

namespace voxcl {

/// The pixels of a scan's files, as one stack. Every failure is a FileError.
class StoredViews {
 public:
  struct File {
    std::filesystem::path path;
    ImageFormat format;
    std::optional<ImageSource> boxes;
    bool sinogram = false;  ///< Whether each row is a view.
  };

  void Add(File file);
  [[nodiscard]] std::size_t Views() const { return first_views_.back(); }

  /// The pixels are packed. They have the files' type, or float32.
  void Read(const Region& region, const MutableImageView& pixels) const;

 private:
  void ReadFrom(const File& file, Region region, MutableImageView pixels) const;
  [[nodiscard]] ImageSource Open(const File& file) const;

  std::vector<File> files_;
  std::vector<std::size_t> first_views_{0};  ///< Of each file, and then the total.

  // The last stack that had to be decoded whole.
  mutable std::mutex mutex_;
  mutable const File* decoded_file_ = nullptr;
  mutable std::optional<ImageSource> decoded_;
};

}  // namespace voxcl
