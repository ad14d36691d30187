#include <voxcl/itk/image_file.h>
#include <voxcl/itk/projection_files.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <cmath>
#include <cstring>
#include <future>

#include "core/require.h"
#include "io/image_slices.h"
#include "io/view_edits.h"

namespace voxcl {
namespace fs = std::filesystem;
namespace {

constexpr std::size_t kViewsPerGroup = 32;
constexpr std::size_t kElektaCrop = 4;

ImageFormat WithOverrides(ImageFormat format, const ReadOptions& options) {
  Grid& grid = format.grid;
  grid.dimension = 3;
  if (options.direction) grid.direction = *options.direction;
  if (options.spacing) std::copy_n(options.spacing->begin(), 2, grid.spacing.begin());
  format.Validate();
  if (options.origin) {
    std::copy_n(options.origin->begin(), 2, grid.origin.begin());
  } else if (options.centre) {
    const Vector3 middle = grid.PointAt(
        {static_cast<double>(grid.size[0] - 1) / 2, static_cast<double>(grid.size[1] - 1) / 2, 0});
    for (const std::size_t axis : {0, 1}) grid.origin[axis] -= middle[axis];
  }
  return format;
}

ImageFormat AsSinogram(ImageFormat format) {
  format.grid.size = {format.grid.size[0], 1, format.grid.size[1]};
  format.grid.origin[1] = 0;
  return format;
}

/// Everything that views must share, to the precision that file headers keep.
std::string Describe(const ImageFormat& format) {
  const Grid& grid = format.grid;
  // Adding 0 turns -0 into 0.
  const auto entry = [&](std::size_t at) {
    return std::round(grid.direction[at] * 1e5) / 1e5 + 0.0;
  };
  return fmt::format(
      "{} x {} pixels of {} {}, spacing {:g},{:g}, origin {:g},{:g} and direction {},{},{},{}",
      grid.size[0], grid.size[1], format.components, Name(format.type), grid.spacing[0],
      grid.spacing[1], grid.origin[0] + 0.0, grid.origin[1] + 0.0, entry(0), entry(1), entry(3),
      entry(4));
}

// These take long to decode, and their readers keep no global state.
bool DecodesInParallel(const fs::path& file) {
  const std::string extension = boost::to_lower_copy(file.extension().string());
  return extension == ".png" || extension == ".tif" || extension == ".tiff" || IsVendorFile(file);
}

}  // namespace

ProjectionFiles::ProjectionFiles(std::vector<fs::path> files, ReadOptions options)
    : files_(std::move(files)), options_(options) {
  Require(!files_.empty(), "there are no projection files");
  for (const fs::path& file : files_) {
    const Inspection found = Inspect(file);
    const Grid& grid = found.header.format.grid;
    const bool sinogram = files_.size() == 1 && grid.size[2] == 1 && grid.size[1] > 1 &&
                          grid.size[1] == options_.sinogram_views;
    const ImageFormat format =
        WithOverrides(sinogram ? AsSinogram(found.header.format) : found.header.format, options_);
    if (first_views_.size() == 1) stored_ = format;
    Require<FileError>(Describe(format) == Describe(stored_), "{} has {}, but {} has {}",
                       file.string(), Describe(format), files_.front().string(), Describe(stored_));
    first_views_.push_back(first_views_.back() + format.grid.size[2]);
    sliceable_.push_back(found.in_slices);
    if (found.header.view) header_geometry_.push_back(*found.header.view);
    counts_ = format.type == PixelType::kUInt16 || IsVendorFile(file);
    invert_ = found.header.counts_downwards && !options_.keep_raw;
    in_slices_ = in_slices_ && (format.grid.size[2] == 1 || (found.in_slices && !sinogram));
    if (found.header.counts_downwards && !options_.lower_crop && !options_.upper_crop) {
      options_.lower_crop = options_.upper_crop = Size3{kElektaCrop, kElektaCrop, 0};
    }
  }
  options_.lower_crop = options_.lower_crop.value_or(Size3{});
  options_.upper_crop = options_.upper_crop.value_or(Size3{});
  stored_.grid.size[2] = first_views_.back();
  format_ = EditedFormat(stored_, options_, invert_);
  if (header_geometry_.size() == first_views_.back()) {
    const auto first = header_geometry_.begin() + (*options_.lower_crop)[2];
    header_geometry_ = ScanGeometry(first, first + format_.grid.size[2]);
  } else {
    header_geometry_.clear();
  }
}

Image ProjectionFiles::Read(std::size_t first_view, std::size_t count) const {
  Require(first_view + count <= format_.grid.size[2], "there are only {} views",
          format_.grid.size[2]);
  ImageFormat format = stored_;
  format.grid.size[2] = count;
  Image views(format);
  ReadStored((*options_.lower_crop)[2] + first_view, count, views.Data<std::byte>());
  return Edit(std::move(views), options_, invert_);
}

void ProjectionFiles::ReadStored(std::size_t first_view, std::size_t count,
                                 std::byte* target) const {
  std::vector<std::future<void>> reads;
  for (std::size_t index = 0; index < files_.size(); ++index) {
    const std::size_t begin = std::max(first_view, first_views_[index]);
    const std::size_t end = std::min(first_view + count, first_views_[index + 1]);
    if (begin >= end) continue;
    const bool parallel = DecodesInParallel(files_[index]) && count <= kViewsPerGroup;
    reads.push_back(std::async(parallel ? std::launch::async : std::launch::deferred, [=] {
      const std::size_t view = stored_.SlicePitch();
      ReadPart(files_[index], sliceable_[index], (begin - first_views_[index]) * view,
               (end - begin) * view, target + (begin - first_view) * view);
    }));
  }
  for (std::future<void>& read : reads) read.get();
}

Image ProjectionFiles::Sample() const {
  constexpr std::size_t kSampledViews = 5;
  const std::size_t views = format_.grid.size[2];
  ImageFormat format = format_;
  format.grid.size[2] = std::min(views, kSampledViews);
  Image sample(format);
  const std::optional<Image> whole = in_slices_ ? std::nullopt : std::optional(Read(0, views));
  for (std::size_t each = 0; each < format.grid.size[2]; ++each) {
    const std::size_t view = each * views / format.grid.size[2];
    const std::size_t bytes = format.SlicePitch();
    std::memcpy(sample.Data<std::byte>() + each * bytes,
                whole ? whole->Data<std::byte>() + view * bytes : Read(view, 1).Data<std::byte>(),
                bytes);
  }
  return sample;
}

void ProjectionFiles::ForEach(const std::function<void(const ImageView&)>& take) const {
  const std::size_t views = format_.grid.size[2];
  const std::size_t group = in_slices_ ? kViewsPerGroup : views;
  const auto start = [&](std::size_t first) {
    return std::async(std::launch::async,
                      [=] { return Read(first, std::min(group, views - first)); });
  };
  std::future<Image> next = start(0);
  for (std::size_t first = 0; first < views; first += group) {
    const Image current = next.get();
    if (first + group < views) next = start(first + group);
    take(current);
  }
}

Image ProjectionFiles::Mean() const {
  Grid grid = format_.grid;
  grid.size[2] = 1;
  std::vector<double> sums(grid.VoxelCount());
  ForEach([&](const ImageView& views) {
    const Image values = ToFloat(views);
    for (std::size_t at = 0; at < views.format.grid.VoxelCount(); ++at)
      sums[at % sums.size()] += values.Data<float>()[at];
  });
  Image mean({grid});
  std::transform(sums.begin(), sums.end(), mean.Data<float>(), [&](double sum) {
    return static_cast<float>(sum / static_cast<double>(format_.grid.size[2]));
  });
  return mean;
}

}  // namespace voxcl
