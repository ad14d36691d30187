#include "io/stored_views.h"

#include <voxcl/itk/image_file.h>

#include <algorithm>

#include "core/extension.h"
#include "core/host_memory.h"
#include "core/regions.h"
#include "core/require.h"
#include "io/in_parallel.h"
#include "io/vendor_file.h"

namespace voxcl {
namespace {

std::size_t ViewsIn(const StoredViews::File& file) {
  return file.format.grid.size[file.sinogram ? 1 : 2];
}

// These readers keep no global state.
bool ReadsInParallel(const StoredViews::File& file) {
  const std::string extension = Extension(file.path);
  return file.boxes || extension == ".png" || extension == ".tif" || extension == ".tiff" ||
         IsVendorFile(file.path);
}

ImageSource Decode(const StoredViews::File& file) {
  Image image = ReadImage(file.path);
  Require<FileError>(
      image.GetGrid().size == file.format.grid.size && image.Format().type == file.format.type,
      "cannot read {}: it changed while the scan was being read", file.path.string());
  return ImageSource(std::move(image));
}

}  // namespace

void StoredViews::Add(File file) {
  first_views_.push_back(Views() + ViewsIn(file));
  files_.push_back(std::move(file));
}

void StoredViews::Read(const Region& region, const MutableImageView& pixels) const {
  const auto file_of = [&](std::size_t view) -> std::size_t {
    return std::ranges::upper_bound(first_views_, view) - first_views_.begin() - 1;
  };
  const std::size_t first_file = file_of(region.first[2]);
  const std::size_t count = file_of(region.first[2] + region.size[2] - 1) + 1 - first_file;
  const File* files = &files_[first_file];
  const std::size_t threads = std::all_of(files, files + count, ReadsInParallel)
                                  ? 4 * HostScratchBytes() / files->format.Bytes()
                                  : 1;
  InParallel(count, threads, [&](std::size_t first, std::size_t end) {
    for (std::size_t index = first; index < end; ++index) {
      const Region stored{{0, 0, first_views_[first_file + index]},
                          {region.first[0] + region.size[0], region.first[1] + region.size[1],
                           ViewsIn(files[index])}};
      const Region part = Intersection(region, stored).value_or(region);
      ReadFrom(files[index], RelativeTo(stored, part), pixels.Part(RelativeTo(region, part)));
    }
  });
}

void StoredViews::ReadFrom(const File& file, Region region, MutableImageView pixels) const {
  if (file.sinogram) {
    std::swap(region.first[1], region.first[2]);
    std::swap(region.size[1], region.size[2]);
  }
  pixels.format = {{region.size}, pixels.format.type, pixels.format.components};
  if (pixels.format.type == file.format.type) return Open(file).Read(region, pixels);
  CopyPixels(ToFloat(Open(file).Read(region)), pixels);
}

ImageSource StoredViews::Open(const File& file) const {
  if (file.boxes) return *file.boxes;
  if (ViewsIn(file) == 1) return Decode(file);
  const std::scoped_lock lock(mutex_);
  if (!decoded_ || decoded_file_ != &file) {
    decoded_.reset();
    decoded_ = Decode(file);
    decoded_file_ = &file;
  }
  return *decoded_;
}

}  // namespace voxcl
