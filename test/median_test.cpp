#include <cmath>

#include "measure_reference.h"
#include "support.h"

namespace voxcl::test {
namespace {

VOXCL_BOTH_STYLES(Median);

void ExpectAsItk(const Device& device, const ImageFormat& format, const Size3& radius) {
  const Image image = SummableImage(format, format.grid.size[0]);
  EXPECT_EQ(Values(MedianFilter(device, radius).Run(image)), ItkMedian(image, radius))
      << Name(format.type) << ' ' << testing::PrintToString(radius) << " in "
      << testing::PrintToString(format.grid.size);
}

TEST_P(Median, EqualsItksForEveryPixelType) {
  const Device device = Open({{"double_precision", 0}});
  for (const PixelType type : kAllTypes) ExpectAsItk(device, {{{53, 37, 1}}, type}, {1, 1, 1});
  for (const PixelType type : {PixelType::kUInt16, PixelType::kFloat32, PixelType::kFloat64}) {
    for (const Size3& size : {Size3{53, 9, 35}, Size3{2, 2, 2}, Size3{16, 3, 5}, Size3{33, 2, 3}}) {
      ExpectAsItk(device, {ObliqueGrid(size), type}, {1, 1, 1});
    }
  }
}

TEST_P(Median, EqualsItksForEveryShapeOfWindow) {
  const Device device = Open();
  for (const Size3& radius :
       {Size3{0, 0, 0}, Size3{3, 0, 0}, Size3{0, 0, 3}, Size3{2, 2, 0}, Size3{3, 3, 0},
        Size3{2, 1, 1}, Size3{2, 2, 2}, Size3{3, 2, 4}, Size3{21, 14, 0}}) {
    ExpectAsItk(device, {{{51, 13, 6}}, PixelType::kInt16}, radius);
  }
}

TEST_P(Median, SearchingGivesTheSameAsSorting) {
  const Device device = Open({{"median_network", 0}});
  for (const PixelType type : {PixelType::kUInt8, PixelType::kFloat32, PixelType::kUInt64}) {
    ExpectAsItk(device, {{{51, 7, 5}}, type}, {1, 1, 1});
  }
}

TEST_P(Median, HonoursPitchesAndLeavesThePadding) {
  const Image image = RandomImage({{{37, 9, 5}}, PixelType::kUInt16}, 1);
  PaddedImage result(image);
  MedianFilter(Open()).Run(PaddedImage(image).ConstView(), result.View());
  EXPECT_EQ(result.bytes,
            PaddedImage(FromValues(image.Format(), ItkMedian(image, {1, 1, 1}))).bytes);
}

TEST_P(Median, RemovesNansAndHotPixelsBeforeStatisticsOnTheDevice) {
  const Device device = Open();
  std::vector<double> values(std::size_t{40} * 30, -2.5);
  values[0] = 1e9;
  values[85] = std::nan("");
  values[700] = -std::nan("");
  const DeviceImage image(device, FromValues({{{40, 30, 1}}}, values));
  const ImageSummary summary = ImageStatistics(device).Run(MedianFilter(device).Run(image));
  EXPECT_EQ(summary.count, 1200);
  EXPECT_EQ(summary.min, -2.5);
  EXPECT_EQ(summary.max, -2.5);
}

TEST(MedianInput, IsRefusedByItsCause) {
  const Device device;
  const DeviceImage image(device, RandomImage({{{5, 4, 3}}}, 1));
  EXPECT_REFUSED(MedianFilter(device, 20).Run(image), InvalidArgument, "at most 65536");
  EXPECT_REFUSED(MedianFilter(device, std::size_t{1} << 63U).Run(image), InvalidArgument,
                 "at most");
  EXPECT_REFUSED(MedianFilter(device).Run(image, image), InvalidArgument, "in place");
}

}  // namespace
}  // namespace voxcl::test
