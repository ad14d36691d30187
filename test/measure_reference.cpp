#include "measure_reference.h"

#include <itkMedianImageFilter.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "itk_images.h"

namespace voxcl::test {
namespace {

struct Voxel {
  double value;
  Size3 index;
};

std::vector<Voxel> Selected(const Image& image, const std::optional<Region>& given,
                            const Image* mask) {
  const Size3& size = image.GetGrid().size;
  const Region region = given.value_or(Region{{}, size});
  const std::vector<double> values = Values(image);
  const std::vector<double> inside =
      mask != nullptr ? Values(*mask) : std::vector(values.size(), 1.0);
  std::vector<Voxel> voxels;
  for (std::size_t at = 0; at < values.size(); ++at) {
    const Size3 index{at % size[0], at / size[0] % size[1], at / size[0] / size[1]};
    const auto within = [&](int axis) {
      return index[axis] - region.first[axis] < region.size[axis];
    };
    if (inside[at] != 0 && within(0) && within(1) && within(2))
      voxels.push_back({values[at], index});
  }
  return voxels;
}

/// Visits each pixel with its intensity and the share of it that is between `low` and `high`.
template <class Visit>
void ForBox(const std::vector<double>& pixels, std::size_t width, const PixelPoint& low,
            const PixelPoint& high, const Visit& visit) {
  for (std::size_t at = 0; at < pixels.size(); ++at) {
    const std::size_t row = at / width;
    const PixelPoint centre{static_cast<double>(at % width), static_cast<double>(row)};
    double share = 1;
    for (const int axis : {0, 1}) {
      share *= std::max(
          std::min(centre[axis] + 0.5, high[axis]) - std::max(centre[axis] - 0.5, low[axis]), 0.0);
    }
    if (share > 0) visit(centre, pixels[at], share);
  }
}

}  // namespace

Image SummableImage(const ImageFormat& format, unsigned seed) {
  Image image = RandomImage(format, seed);
  if (format.type != PixelType::kInt64 && format.type != PixelType::kUInt64) return image;
  std::vector<double> values = Values(image);
  for (double& value : values) value = std::floor(value / 0x1p20);
  return FromValues(format, values);
}

Image RandomMask(const Grid& grid, PixelType type, unsigned seed) {
  std::mt19937 random(seed);
  std::vector<double> values(grid.VoxelCount());
  std::ranges::generate(values, [&] { return random() % 3 * 64; });
  return FromValues({grid, type}, values);
}

Region RandomRegion(const Size3& size, unsigned seed) {
  std::mt19937 random(seed);
  Region region;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    region.size[axis] = size[axis] - random() % (size[axis] / 4 + 1);
    region.first[axis] = random() % (size[axis] - region.size[axis] + 1);
  }
  return region;
}

void ExpectSummary(const ImageSummary& summary, const Image& image,
                   const std::optional<Region>& region, const Image* mask) {
  std::vector<Voxel> voxels = Selected(image, region, mask);
  EXPECT_EQ(summary.nan_count,
            std::erase_if(voxels, [](const Voxel& voxel) { return std::isnan(voxel.value); }));
  ASSERT_EQ(summary.count, voxels.size());
  if (voxels.empty()) return;

  const auto by_value = [](const Voxel& a, const Voxel& b) { return a.value < b.value; };
  const Voxel lowest = *std::ranges::min_element(voxels, by_value);
  const Voxel highest = *std::ranges::max_element(voxels, by_value);
  EXPECT_EQ(summary.min, lowest.value);
  EXPECT_EQ(summary.max, highest.value);
  EXPECT_EQ(summary.min_index, lowest.index);
  EXPECT_EQ(summary.max_index, highest.index);

  const auto count = static_cast<double>(voxels.size());
  long double offsets = 0;
  for (const Voxel& voxel : voxels) offsets += static_cast<long double>(voxel.value) - lowest.value;
  long double squares = 0;
  for (const Voxel& voxel : voxels) {
    squares += std::pow(static_cast<long double>(voxel.value) - lowest.value - offsets / count, 2);
  }
  const auto sum = static_cast<double>(offsets + static_cast<long double>(lowest.value) * count);
  const auto deviation = static_cast<double>(std::sqrt(squares / count));
  const bool is_float = std::holds_alternative<double>(summary.sum.exact);
  const double size = std::max(-lowest.value, highest.value);
  EXPECT_NEAR(summary.sum, sum, is_float ? 1e-12 * size * count : 0);
  EXPECT_NEAR(summary.mean, sum / count, 1e-12 * size);
  EXPECT_NEAR(summary.std, deviation, (is_float ? 2e-7 : 1e-14) * deviation);
}

void ExpectHistogram(const Histogram& histogram, const Image& image,
                     const std::optional<Region>& region, const Image* mask) {
  const std::vector<double>& edges = histogram.edges;
  std::vector<std::uint64_t> counts(edges.size() + 1);
  for (const Voxel& voxel : Selected(image, region, mask)) {
    const auto above = std::ranges::upper_bound(edges, voxel.value) - edges.begin();
    ++counts[above - (voxel.value == edges.back() ? 1 : 0)];
  }
  EXPECT_EQ(histogram.below, counts.front());
  EXPECT_EQ(histogram.above, counts.back());
  EXPECT_EQ(histogram.counts, std::vector(counts.begin() + 1, counts.end() - 1));
}

std::vector<double> ItkMedian(const ImageView& image, const Size3& radius) {
  using Doubles = Scalars<3, double>;
  auto filter = itk::MedianImageFilter<Doubles, Doubles>::New();
  filter->SetInput(ToItk<Doubles>(image));
  filter->SetRadius({{radius[0], radius[1], radius[2]}});
  return OutputOf(filter);
}

Spot PlainCentroid(const Image& frame, const PixelPoint& reference,
                   const CentroidOptions& options) {
  std::vector<double> pixels = Values(frame);
  if (options.dark) pixels = Difference(pixels, Values(*options.dark));
  for (double& pixel : pixels) pixel -= options.background;
  const std::size_t width = frame.GetGrid().size[0];
  const double first = options.radius + 0.5;
  Spot spot{reference, {}, 0, SpotStatus::kOk};
  for (std::size_t pass = 0; pass < options.iterations; ++pass) {
    const double half = std::max(first * std::pow(options.multiplier, pass), 0.5);
    PixelPoint low{};
    PixelPoint high{};
    for (const int axis : {0, 1}) {
      low[axis] = std::max(spot.position[axis] - half, reference[axis] - first);
      high[axis] = std::min(spot.position[axis] + half, reference[axis] + first);
    }
    double threshold = options.threshold.value_or(0);
    ForBox(pixels, width, low, high, [&](const PixelPoint& /*at*/, double value, double /*share*/) {
      threshold = std::max(threshold, options.relative_threshold.value_or(0) * value);
    });
    PixelPoint moment{};
    spot.flux = 0;
    ForBox(pixels, width, low, high, [&](const PixelPoint& at, double value, double share) {
      if (options.threshold || options.relative_threshold) value = std::max(value - threshold, 0.0);
      spot.flux += value * share;
      moment = {moment[0] + value * share * at[0], moment[1] + value * share * at[1]};
    });
    spot.position = {moment[0] / spot.flux, moment[1] / spot.flux};
  }
  spot.shift = {spot.position[0] - reference[0], spot.position[1] - reference[1]};
  return spot;
}

Image SpotFrame(const ImageFormat& format, const std::vector<PixelPoint>& centres, double sigma,
                double height, double background) {
  std::vector<double> values;
  for (const Vector3& pixel : Points(Grid{format.grid.size})) {
    double& value = values.emplace_back(background);
    for (const auto& [x, y] : centres) {
      value +=
          height * std::exp(-0.5 * std::pow(std::hypot(pixel[0] - x, pixel[1] - y) / sigma, 2));
    }
  }
  return FromValues(format, values);
}

}  // namespace voxcl::test
