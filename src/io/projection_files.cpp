#include <voxcl/itk/image_file.h>
#include <voxcl/itk/projection_files.h>
#include <voxcl/scan_survey.h>

#include <algorithm>
#include <cmath>
#include <future>

#include "core/arithmetic.h"
#include "core/host_memory.h"
#include "core/pixel_traits.h"
#include "core/regions.h"
#include "core/require.h"
#include "io/inspect.h"
#include "io/stored_views.h"
#include "io/view_edits.h"
#include "measure/frames.h"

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

/// How many views to handle at once. Edits make several float copies of them.
std::size_t GroupFor(const ImageFormat& stored) {
  const std::size_t view =
      stored.grid.size[0] * stored.grid.size[1] * stored.components * sizeof(float);
  return std::clamp<std::size_t>(HostScratchBytes() / view, 1, kViewsPerGroup);
}

}  // namespace

ProjectionFiles::ProjectionFiles(const std::vector<fs::path>& files, ReadOptions options)
    : views_(std::make_shared<StoredViews>()), options_(options) {
  Require(!files.empty(), "there are no projection files");
  for (const fs::path& file : files) {
    const Inspection found = Inspect(file);
    const Grid& grid = found.header.format.grid;
    const bool sinogram = files.size() == 1 && grid.size[2] == 1 && grid.size[1] > 1 &&
                          grid.size[1] == options_.sinogram_views;
    ImageFormat format =
        WithOverrides(sinogram ? AsSinogram(found.header.format) : found.header.format, options_);
    // FDK takes no wider type.
    if (TraitsOf(format.type).IsWide()) format.type = PixelType::kFloat32;
    if (views_->Views() == 0) stored_ = format;
    Require<FileError>(Describe(format) == Describe(stored_), "{} has {}, but {} has {}",
                       file.string(), Describe(format), files.front().string(), Describe(stored_));
    views_->Add({file, found.header.format, found.boxes, sinogram});
    if (found.header.view) header_geometry_.push_back(*found.header.view);
    counts_ = format.type == PixelType::kUInt16 || IsVendorFile(file);
    invert_ = found.header.counts_downwards && !options_.keep_raw;
    if (found.header.counts_downwards && !options_.lower_crop && !options_.upper_crop) {
      options_.lower_crop = options_.upper_crop = Size3{kElektaCrop, kElektaCrop, 0};
    }
  }
  options_.lower_crop = options_.lower_crop.value_or(Size3{});
  options_.upper_crop = options_.upper_crop.value_or(Size3{});
  stored_.grid.size[2] = views_->Views();
  format_ = EditedFormat(stored_, options_, invert_);
  if (header_geometry_.size() == views_->Views()) {
    const auto first = header_geometry_.begin() + (*options_.lower_crop)[2];
    header_geometry_ = ScanGeometry(first, first + format_.grid.size[2]);
  } else {
    header_geometry_.clear();
  }
}

Image ProjectionFiles::Read(std::size_t first_view, std::size_t count) const {
  Require(first_view + count <= format_.grid.size[2], "there are only {} views",
          format_.grid.size[2]);
  ImageFormat format = format_;
  format.grid.size[2] = count;
  Image views(format);
  Read(Layers(format_.grid.Whole(), 2, first_view, count), views.MutableView());
  return views;
}

void ProjectionFiles::Read(const Region& region, const MutableImageView& pixels) const {
  if (!ChangesPixels(stored_, options_, invert_))
    return views_->Read(StoredRegion(stored_, options_, region), pixels);
  InLayers(region, 2, GroupFor(stored_), [&](const Region& some) {
    const Region box = StoredRegion(stored_, options_, some);
    Image stored(stored_.Part(box).Packed());
    views_->Read(box, stored.MutableView());
    CopyPixels(Edit(stored, box, options_, invert_, some), pixels.Part(RelativeTo(region, some)));
  });
}

ImageSource ProjectionFiles::Source() const {
  return {format_, [files = *this](const Region& region, const MutableImageView& pixels) {
            files.Read(region, pixels);
          }};
}

Image ProjectionFiles::Sample() const { return SampleViews(Source()); }

void ProjectionFiles::ForEach(const std::function<void(const ImageView&)>& take) const {
  const std::size_t views = format_.grid.size[2];
  const std::size_t group = GroupFor(stored_);
  const auto start = [&](std::size_t first) {
    return std::async(std::launch::async,
                      [=, this] { return Read(first, std::min(group, views - first)); });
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
  ForEach([&](const ImageView& views) { AddFrames(views, sums.data()); });
  Image mean({grid});
  std::ranges::transform(sums, mean.Data<float>(), [&](double sum) {
    return static_cast<float>(sum / static_cast<double>(format_.grid.size[2]));
  });
  return mean;
}

}  // namespace voxcl
