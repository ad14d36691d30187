#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <random>
#include <thread>

#include "measure_reference.h"
#include "support.h"

namespace voxcl::test {
namespace {

using testing::ElementsAre;

VOXCL_BOTH_STYLES(Statistics);

constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
constexpr double kInfinity = std::numeric_limits<double>::infinity();

template <class Pixel>
ImageView Row(const std::vector<Pixel>& pixels) {
  return {{{{pixels.size(), 1, 1}}, PixelTypeOf<Pixel>()}, pixels.data()};
}

TEST_P(Statistics, MatchAPlainLoopForEveryTypeRegionAndMask) {
  const Device device = Open();
  std::mt19937 random(1);
  for (const PixelType type : kAllTypes) {
    for (const Size3& size : {Size3{1, 1, 1}, Size3{601, 7, 3}, Size3{3, 50, 11}}) {
      SCOPED_TRACE(Name(type));
      const Image image = SummableImage({{size}, type}, random());
      const Image mask = RandomMask(image.GetGrid(), PixelType::kUInt8, random());
      const PaddedImage padded(image);
      const Region region = RandomRegion(size, random());
      const ImageStatistics statistics(device);
      ExpectSummary(statistics.Run(image), image);
      ExpectSummary(statistics.Run(padded.ConstView(), {region}), image, region);
      if (type != PixelType::kInt16 && type != PixelType::kFloat32) continue;
      const DeviceImage on_device(device, mask);
      ExpectSummary(statistics.Run(image, {{}, on_device}), image, {}, &mask);
      ExpectSummary(statistics.Run(padded.ConstView(), {region, on_device}), image, region, &mask);
    }
  }
}

TEST_P(Statistics, EightBitsWithPaddedRows) {
  const Device device = Open();
  std::vector<double> values(std::size_t{256} * 1024);
  for (std::size_t at = 0; at < values.size(); ++at) values[at] = static_cast<double>(at % 200);
  const Image image = FromValues({{{256, 1024, 1}}, PixelType::kUInt8}, values);
  const PaddedImage padded(image);
  // The kernel itself must step over the padding, so the buffer is filled as it is.
  const DeviceImage bytes(device, Row(padded.bytes));
  ExpectSummary(ImageStatistics(device).Run(DeviceImage(device, padded.format, bytes.Memory())),
                image);
}

TEST_P(Statistics, OneRowOfAMillionValues) {
  std::vector<std::uint16_t> row(1000000, 65535);
  row[999999] = 3;
  const ImageSummary summary = ImageStatistics(Open()).Run(Row(row));
  EXPECT_EQ(std::get<std::uint64_t>(summary.sum.exact), 65535ULL * 999999 + 3);
  EXPECT_NEAR(summary.std, 65532 * std::sqrt(999999.0) / 1e6, 1e-12);
  EXPECT_THAT(summary.min_index, ElementsAre(999999, 0, 0));
  EXPECT_THAT(summary.max_index, ElementsAre(0, 0, 0));
}

TEST_P(Statistics, AllNegativeUnderAFloatMask) {
  const Device device = Open();
  const std::vector<float> values{-1, -7, -3, -9, -2};
  const DeviceImage mask(device, Row(std::vector<double>{0, 0.5, -2, -0.0, 0}));
  const ImageSummary summary = ImageStatistics(device).Run(Row(values), {{}, mask});
  EXPECT_THAT(
      (std::array<double, 5>{summary.sum, summary.mean, summary.std, summary.min, summary.max}),
      ElementsAre(-10, -5, 2, -7, -3));
  EXPECT_EQ(summary.max_index[0], 2);
}

TEST_P(Statistics, WideIntegersAreExactOrOverflow) {
  const ImageStatistics statistics(Open());
  constexpr auto kTop = std::numeric_limits<std::int64_t>::max();
  const ImageSummary cancelled =
      statistics.Run(Row<std::int64_t>({kTop, kTop, -kTop, -kTop - 1, 8}));
  EXPECT_EQ(std::get<std::int64_t>(cancelled.sum.exact), 7);
  EXPECT_EQ(std::get<std::int64_t>(cancelled.min.exact), -kTop - 1);
  const ImageSummary close = statistics.Run(Row<std::uint64_t>({kTop, kTop - 2}));
  EXPECT_EQ(std::get<std::uint64_t>(close.sum.exact), ~std::uint64_t{3});
  EXPECT_EQ(close.std, 1);
  EXPECT_REFUSED(statistics.Run(Row<std::int64_t>({kTop, 1})), OverflowError, "overflows 64 bits");
  EXPECT_REFUSED(statistics.Run(Row<std::uint64_t>({kTop, kTop, 2})), OverflowError, "uint64");
}

TEST_P(Statistics, FloatsStayAccurateOnAnyOffsetAndScaleWithoutDoubles) {
  const ImageStatistics statistics(Open({{"double_precision", 0}}));
  struct Case {
    PixelType type;
    double mean, deviation;
  };
  for (const auto& [type, mean, deviation] :
       {Case{PixelType::kFloat32, 1e5, 0.5}, Case{PixelType::kFloat32, -3e37, 1e36},
        Case{PixelType::kFloat32, 1e-30, 1e-33}, Case{PixelType::kFloat64, 1e12, 0.5},
        Case{PixelType::kFloat64, -1e-100, 1e-100}}) {
    std::mt19937 random(2);
    std::normal_distribution normal(mean, deviation);
    std::vector<double> values(1000003);
    std::ranges::generate(values, [&] { return normal(random); });
    const Image image = FromValues({{{values.size(), 1, 1}}, type}, values);
    ExpectSummary(statistics.Run(image), image);
  }
  EXPECT_EQ(statistics.Run(Row<float>({1e8F, 1, -1e8F})).sum, 1);
  EXPECT_EQ(statistics.Run(Row(std::vector(99999, 0.1F))).std, 0);
}

TEST_P(Statistics, NansAreCountedAndInfinitiesKept) {
  for (const std::size_t doubles : {0, 1}) {
    const ImageStatistics statistics(Open({{"double_precision", doubles}}));
    for (const PixelType type : {PixelType::kFloat32, PixelType::kFloat64}) {
      const ImageFormat format{{{1500, 3, 1}}, type};
      std::vector<double> values = Values(RandomImage(format, 3));
      for (std::size_t at = 0; at < 2000; at += 7) values[at] = at % 2 == 0 ? kNan : -kNan;
      ExpectSummary(statistics.Run(FromValues(format, values)), FromValues(format, values));

      values[1501] = -kInfinity;
      const ImageSummary infinite = statistics.Run(FromValues(format, values));
      EXPECT_EQ(infinite.mean, -kInfinity);
      EXPECT_THAT(infinite.min_index, ElementsAre(1, 1, 0));
      const ImageSummary none = statistics.Run(FromValues(format, std::vector(4500, kNan)));
      EXPECT_EQ(none.nan_count, 4500);
      EXPECT_TRUE(none.count == 0 && none.sum == 0 && std::isnan(none.max) &&
                  std::isnan(none.mean));
    }
  }
}

TEST_P(Statistics, ThreadsShareADevice) {
  const ImageStatistics statistics(Open());
  std::vector<std::jthread> threads;
  for (const std::size_t length : {100, 30000, 700000}) {
    threads.emplace_back([&statistics, length] {
      const std::vector<std::uint16_t> ones(length, 1);
      for (int run = 0; run < 20; ++run) EXPECT_EQ(statistics.Run(Row(ones)).sum, length);
    });
  }
}

TEST_P(Statistics, HistogramsMatchAPlainLoop) {
  const Device device = Open();
  std::mt19937 random(4);
  for (const PixelType type : kAllTypes) {
    SCOPED_TRACE(Name(type));
    const Image image = SummableImage({{{601, 7, 3}}, type}, random());
    const ImageStatistics statistics(device);
    const Histogram whole = statistics.CountBins(image, {37});
    ExpectHistogram(whole, image);
    EXPECT_EQ(whole.below + whole.above, 0);
    const Region region = RandomRegion(image.GetGrid().size, random());
    const HistogramOptions part{1000, {{whole.edges[5] - 0.25, 2 * whole.edges[30]}}};
    ExpectHistogram(statistics.CountBins(PaddedImage(image).ConstView(), part, {region}), image,
                    region);
  }
}

TEST_P(Statistics, AHistogramHasABinForEveryInt16) {
  std::vector<std::int16_t> values(std::size_t{3} * 65536);
  for (std::size_t at = 0; at < values.size(); ++at) values[at] = static_cast<std::int16_t>(at);
  const ImageStatistics statistics(Open());
  const std::vector<std::uint64_t> threes(65536, 3);
  EXPECT_EQ(statistics.CountBins(Row(values), {65536}).counts, threes);
  EXPECT_EQ(statistics.CountBins(Row(values), {65536, {{-32768, 32768}}}).counts, threes);
  const Histogram fine = statistics.CountBins(Row(values), {1 << 20, {{-32768, 32768}}});
  EXPECT_EQ(std::ranges::count(fine.counts, 3), 65536);
}

TEST_P(Statistics, AValueOnAnEdgeStartsItsBin) {
  for (const std::size_t doubles : {0, 1}) {
    const ImageStatistics statistics(Open({{"double_precision", doubles}}));
    for (const PixelType type : {PixelType::kFloat32, PixelType::kFloat64}) {
      const std::vector<double> values{-0.0,  0.1,  0.2,   0.3,       0.4,       0.5,
                                       0.6,   0.7,  0.8,   0.9,       1,         1.0001,
                                       -1e-9, kNan, -kNan, kInfinity, -kInfinity};
      const Image image = FromValues({{{values.size(), 1, 1}}, type}, values);
      const Histogram histogram = statistics.CountBins(image, {10, {{0, 1}}});
      EXPECT_THAT(histogram.counts, ElementsAre(1, 1, 1, 1, 1, 1, 1, 1, 1, 2));
      EXPECT_THAT((std::array{histogram.below, histogram.above, histogram.nan_count}),
                  testing::Each(2));
    }
  }
  const ImageStatistics statistics(Open());
  EXPECT_THAT(
      statistics.CountBins(Row<std::uint8_t>({0, 48, 49, 98, 147, 148}), {3, {{0, 147}}}).counts,
      ElementsAre(2, 1, 2));
  EXPECT_THAT(statistics.CountBins(Row<double>({0}), {4, {{-0.3, 0.1}}}).edges,
              ElementsAre(-0.3, -0.2, -0.1, 0, 0.1));
  EXPECT_THAT(statistics.CountBins(Row<std::uint8_t>({7, 7}), {2}).edges, ElementsAre(6.5, 7, 7.5));
  EXPECT_THAT(statistics.CountBins(Row<std::uint64_t>({0, ~std::uint64_t{0}}), {2}).counts,
              ElementsAre(1, 1));
}

TEST(StatisticsInput, IsRefusedByItsCause) {
  const Device device;
  const ImageStatistics statistics(device);
  const Image image = RandomImage({{{5, 4, 3}}}, 1);
  EXPECT_REFUSED(statistics.Run(image, {Region{{3, 0, 0}, {3, 1, 1}}}), InvalidArgument, "region");
  EXPECT_REFUSED(statistics.Run(image, {Region{{}, {1, 0, 1}}}), InvalidArgument, "empty");
  EXPECT_REFUSED(statistics.Run(image, {{}, DeviceImage(device, ImageFormat{{{5, 4, 2}}})}),
                 InvalidArgument, "the mask has size");
  EXPECT_REFUSED(
      statistics.Run(image, {{}, DeviceImage(device, ImageFormat{ObliqueGrid({5, 4, 3})})}),
      InvalidArgument, "lies elsewhere");
  EXPECT_REFUSED(statistics.Run(SmoothField(image.GetGrid(), 1)), InvalidArgument, "3 components");
  EXPECT_REFUSED(statistics.CountBins(image, {0}), InvalidArgument, "bins");
  EXPECT_REFUSED(statistics.CountBins(image, {4, {{1, 1}}}), InvalidArgument, "range");
}

}  // namespace
}  // namespace voxcl::test
