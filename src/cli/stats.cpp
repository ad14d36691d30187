#include <voxcl/median.h>
#include <voxcl/statistics.h>

#include <cmath>

#include "cli/commands.h"
#include "cli/common.h"
#include "cli/inputs.h"
#include "cli/output.h"
#include "core/host_memory.h"
#include "core/regions.h"
#include "core/require.h"

namespace voxcl::cli {
namespace {

Region ToRegion(const std::vector<std::size_t>& numbers, std::size_t dimension) {
  Require(numbers.size() == 2 * dimension,
          "--region takes the first voxel and then the size: {} numbers for a {}D image, not {}",
          2 * dimension, dimension, numbers.size());
  Region region;
  for (std::size_t axis = 0; axis < dimension; ++axis) {
    region.first[axis] = numbers[axis];
    region.size[axis] = numbers[dimension + axis];
  }
  return region;
}

/// A mask with no geometry of its own, such as a PNG or text, lies on an image of its size.
ImageSource OpenMask(const std::string& file, const Grid& grid) {
  ImageSource mask = OpenScalars(file);
  Grid plain{grid.size};
  plain.dimension = mask.GetGrid().dimension;
  if (!mask.GetGrid().Matches(plain)) return mask;
  return {{grid, mask.Format().type}, [mask](const Region& region, const MutableImageView& pixels) {
            mask.Read(region, pixels);
          }};
}

/// The result stays on the device if both images fit there.
AnyImage MedianOf(const Device& device, const Size3& radius, const ImageSource& image) {
  const MedianFilter filter(device, radius);
  const std::optional<ImageView>& held = image.InMemory();
  try {
    DeviceImage filtered(device, image.Format().Packed());
    filter.Run(held ? DeviceImage(device, *held)
                    : DeviceImage(device, image.Read(image.GetGrid().Whole())),
               filtered);
    device.Finish();
    return filtered;
  } catch (const OutOfMemory&) {
    Image filtered(image.Format().Packed());
    filter.Run(image, ImageTarget(filtered.MutableView()));
    return ImageSource(std::move(filtered));
  }
}

/// Filters each box when it is asked for.
ImageSource MedianOnDemand(const MedianFilter& filter, const Size3& radius,
                           const ImageSource& image) {
  return {image.Format(), [=](const Region& region, const MutableImageView& pixels) {
            InLayers(region, 2, HostScratchBytes() / pixels.format.SlicePitch(),
                     [&](const Region& some) {
                       const Region box = Widened(some, radius, image.GetGrid().size);
                       CopyPixels(
                           ImageView(filter.Run(image.Read(box))).Part(RelativeTo(box, some)),
                           pixels.Part(RelativeTo(region, some)));
                     });
          }};
}

/// The image, median-filtered if that was asked for, and the device to measure it on.
std::pair<AnyImage, Device> Prepare(const StatsCommand& given, const ImageSource& image) {
  const Device device = given.device.Open();
  if (given.median_radius.empty()) return {image, device};
  const Size3 radius = PerAxis(given.median_radius, image.GetGrid(), "--median");
  if (image.Format().Bytes() <= HostShare()) return {MedianOf(device, radius, image), device};
  // Both operations then hold a box at once, so each gets half of the budget.
  DeviceOptions half = given.device.options;
  half.max_memory = half.max_memory.value_or(device.Info().global_memory) / 2;
  return {MedianOnDemand({Device(device.Queue(), half), radius}, radius, image),
          Device(device.Queue(), half)};
}

std::string Exactly(const Number& number) {
  return std::visit([](auto value) { return fmt::to_string(value); }, number.exact);
}

std::string Listed(const Size3& index, std::size_t dimension) {
  return fmt::to_string(fmt::join(index.data(), index.data() + dimension, ", "));
}

void PrintJson(const ImageSummary& summary, const std::optional<Histogram>& histogram,
               std::size_t dimension) {
  const auto number = [](const Number& value) {
    return std::isfinite(value) ? Exactly(value) : JsonNumber(value);
  };
  const auto index = [&](const Size3& at) {
    return summary.count == 0 ? "null" : "[" + Listed(at, dimension) + "]";
  };
  fmt::print(R"({{"count": {}, "sum": {}, "mean": {}, "std": {}, "min": {}, "max": {}, )"
             R"("min_index": {}, "max_index": {}, "nan_count": {})",
             summary.count, number(summary.sum), JsonNumber(summary.mean), JsonNumber(summary.std),
             number(summary.min), number(summary.max), index(summary.min_index),
             index(summary.max_index), summary.nan_count);
  if (histogram) {
    fmt::print(R"(, "histogram": {{"edges": {}, "counts": {}, "below": {}, "above": {}}})",
               histogram->edges, histogram->counts, histogram->below, histogram->above);
  }
  fmt::print("}}\n");
}

void PrintText(const ImageSummary& summary, const std::optional<Histogram>& histogram,
               std::size_t dimension) {
  const auto extreme = [&](const Number& value, const Size3& at) {
    return Exactly(value) + (summary.count == 0 ? "" : " at (" + Listed(at, dimension) + ")");
  };
  fmt::print("count  {}{}\n", summary.count,
             summary.nan_count == 0 ? "" : fmt::format(" ({} NaN left out)", summary.nan_count));
  fmt::print("sum    {}\nmean   {}\nstd    {} (divided by N)\nmin    {}\nmax    {}\n",
             Exactly(summary.sum), summary.mean, summary.std,
             extreme(summary.min, summary.min_index), extreme(summary.max, summary.max_index));
  if (!histogram) return;
  fmt::print("below  {}\nabove  {}\n\nfrom,to,count\n", histogram->below, histogram->above);
  for (std::size_t bin = 0; bin < histogram->counts.size(); ++bin) {
    fmt::print("{},{},{}\n", histogram->edges[bin], histogram->edges[bin + 1],
               histogram->counts[bin]);
  }
}

}  // namespace

void StatsCommand::Run() const {
  Require(range.size() != 1, "--range takes two numbers, LOW,HIGH");
  const ImageSource input_image = OpenScalars(input, volume);
  const Grid& grid = input_image.GetGrid();
  Selection selection;
  if (!region.empty()) selection.region = ToRegion(region, grid.dimension);
  if (!mask.empty()) selection.mask = OpenMask(mask, grid);

  const auto [image, chosen] = Prepare(*this, input_image);
  const ImageStatistics statistics(chosen);
  const ImageSummary summary = statistics.Run(image, selection);
  std::optional<Histogram> histogram;
  if (bins) {
    HistogramOptions options{*bins};
    if (!range.empty()) options.range = Filled<2>(range);
    histogram = statistics.CountBins(image, options, selection);
  }
  (json ? PrintJson : PrintText)(summary, histogram, grid.dimension);
  if (summary.count == 0) Note("no voxel counts: all are masked out or NaN");
}

void MedianCommand::Run() const {
  RequireApart({{"-o", output, 0}, {"--preview", preview}}, {input});
  const ImageSource image = OpenScalars(input, volume);
  const Output filtered(output, preview, image.Format());
  const MedianFilter filter(device.Open(), PerAxis(radius, image.GetGrid(), "--radius"));
  filtered.Write([&](const ImageTarget& target) { filter.Run(image, target); });
}

}  // namespace voxcl::cli
