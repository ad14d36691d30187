#include <voxcl/statistics.h>

#include "core/arithmetic.h"
#include "core/operands.h"
#include "core/pixel_traits.h"
#include "core/require.h"
#include "measure/summarise.h"

namespace voxcl {
namespace {

constexpr const char* kImage = "the image to measure";

void RequireRegion(const Region& region, const Size3& size) {
  for (std::size_t axis = 0; axis < 3; ++axis) {
    Require(region.first[axis] < size[axis] && region.size[axis] >= 1 &&
                region.size[axis] <= size[axis] - region.first[axis],
            "the region of size {} at {} is empty, or not all within the image of size {}",
            region.size, region.first, size);
  }
}

void RequireSelection(const Device& device, const DeviceImage& image, const Selection& selection) {
  RequireInput(device, image, kImage);
  const Grid& grid = image.GetGrid();
  if (selection.region) RequireRegion(*selection.region, grid.size);
  if (!selection.mask) return;
  RequireInput(device, *selection.mask, "the mask");
  const Grid& other = selection.mask->GetGrid();
  Require(other.size == grid.size, "the mask has size {}, but the image has size {}", other.size,
          grid.size);
  Require(other.Matches(grid),
          "the mask has another spacing, origin or direction than the image, so it lies elsewhere");
}

}  // namespace

ImageStatistics::ImageStatistics(Device device) : device_(std::move(device)) {}

ImageSummary ImageStatistics::Run(const DeviceImage& image, const Selection& selection) const {
  RequireSelection(device_, image, selection);
  const ImageSummary summary = Summarise(image, selection, LeaveOut::kNan);
  const PixelType type = image.Format().type;
  Require<OverflowError>(
      !TraitsOf(type).integer || !std::holds_alternative<double>(summary.sum.exact),
      "the sum of this {} image, about {:.3g}, overflows 64 bits; convert it to float64",
      Name(type), static_cast<double>(summary.sum));
  return summary;
}

ImageSummary ImageStatistics::Run(const ImageView& image, const Selection& selection) const {
  return Run(HostOperand(device_, image, kImage).OnDevice(), selection);
}

Histogram ImageStatistics::CountBins(const DeviceImage& image, const HistogramOptions& options,
                                     const Selection& selection) const {
  RequireSelection(device_, image, selection);
  Require(options.bins >= 1 && options.bins <= HistogramOptions::kMostBins,
          "a histogram has 1 to {} bins, not {}", HistogramOptions::kMostBins, options.bins);
  if (const auto& range = options.range) {
    Require(AllFinite(*range) && range->front() < range->back(),
            "a histogram's range is two finite numbers, the lower first, not {}", *range);
  }
  return MakeHistogram(image, options, selection);
}

Histogram ImageStatistics::CountBins(const ImageView& image, const HistogramOptions& options,
                                     const Selection& selection) const {
  return CountBins(HostOperand(device_, image, kImage).OnDevice(), options, selection);
}

}  // namespace voxcl
