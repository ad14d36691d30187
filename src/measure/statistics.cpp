#include <voxcl/statistics.h>

#include "core/arithmetic.h"

#include "core/pixel_traits.h"
#include "core/regions.h"
#include "core/require.h"
#include "measure/summarise.h"

namespace voxcl {
namespace {

constexpr const char* kImage = "the image to measure";

void RequireSelection(const Device& device, const AnyImage& image, const Selection& selection) {
  RequireAnyInput(device, image, kImage);
  const Grid& grid = FormatOf(image).grid;
  if (selection.region) RequireWithin(*selection.region, grid.size);
  if (!selection.mask) return;
  RequireAnyInput(device, *selection.mask, "the mask");
  const Grid& other = FormatOf(*selection.mask).grid;
  Require(other.size == grid.size, "the mask has size {}, but the image has size {}", other.size,
          grid.size);
  Require(other.Matches(grid),
          "the mask has another spacing, origin or direction than the image, so it lies elsewhere");
}

}  // namespace

ImageStatistics::ImageStatistics(Device device) : device_(std::move(device)) {}

ImageSummary ImageStatistics::Run(const AnyImage& image, const Selection& selection) const {
  RequireSelection(device_, image, selection);
  const ImageSummary summary = Summarise({device_, image, selection}, LeaveOut::kNan);
  const PixelType type = FormatOf(image).type;
  Require<OverflowError>(
      !TraitsOf(type).integer || !std::holds_alternative<double>(summary.sum.exact),
      "the sum of this {} image, about {:.3g}, overflows 64 bits; convert it to float64",
      Name(type), static_cast<double>(summary.sum));
  return summary;
}

ImageSummary ImageStatistics::Run(const ImageView& image, const Selection& selection) const {
  return Run(SourceOf(image, kImage), selection);
}

Histogram ImageStatistics::CountBins(const AnyImage& image, const HistogramOptions& options,
                                     const Selection& selection) const {
  RequireSelection(device_, image, selection);
  Require(options.bins >= 1 && options.bins <= HistogramOptions::kMostBins,
          "a histogram has 1 to {} bins, not {}", HistogramOptions::kMostBins, options.bins);
  if (const auto& range = options.range) {
    Require(AllFinite(*range) && range->front() < range->back(),
            "a histogram's range is two finite numbers, the lower first, not {}", *range);
  }
  return MakeHistogram({device_, image, selection}, options);
}

Histogram ImageStatistics::CountBins(const ImageView& image, const HistogramOptions& options,
                                     const Selection& selection) const {
  return CountBins(SourceOf(image, kImage), options, selection);
}

}  // namespace voxcl
