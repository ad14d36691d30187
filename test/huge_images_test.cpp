#include <cmath>
#include <cstring>

#include "support.h"

namespace voxcl::test {
namespace {

/// Images past 2^32 values, which need a large GPU and as much host memory.
class HugeImages : public testing::Test {
 protected:
  void SetUp() override {
    constexpr std::uint64_t kLargestBuffer = std::uint64_t{18} << 30U;
    if (device.Info().type != DeviceType::kGpu || device.Info().max_allocation < kLargestBuffer)
      GTEST_SKIP() << "this needs a GPU that allows 18 GiB in one buffer";
  }

  const Device device;
};

TEST_F(HugeImages, AreMeasuredFilteredAndTurned) {
  const Size3 size{1651, 1651, 1651};
  const auto at = [&](std::size_t x, std::size_t y, std::size_t z) {
    return (z * size[1] + y) * size[0] + x;
  };
  Image image({{size}, PixelType::kUInt8});
  std::memset(image.Data(), 1, image.Format().Bytes());
  for (std::size_t corner = 0; corner < 27; ++corner)
    image.Data<std::uint8_t>()[at(10 + corner % 3, 20 + corner / 3 % 3, 1640 + corner / 9)] = 200;

  for (const Device& each : {device, Device("", {{}, {}, {}, std::uint64_t{1} << 30U})}) {
    const ImageStatistics statistics(each);
    const ImageSummary summary = statistics.Run(image);
    EXPECT_EQ(summary.sum,
              static_cast<double>(image.GetGrid().VoxelCount() + 27 * std::size_t{199}));
    EXPECT_EQ(summary.max_index, (Size3{10, 20, 1640}));
    EXPECT_THAT(statistics.CountBins(image, {2}).counts,
                testing::ElementsAre(summary.count - 27, 27));
    // The cube keeps its centre and those of its faces.
    EXPECT_EQ(statistics.Run(MedianFilter(each).Run(image)).sum,
              static_cast<double>(summary.count + 7 * std::size_t{199}));
    const ImageSummary turned = statistics.Run(Rotation(each, {{0, 0, 90}}).Run(image));
    EXPECT_EQ(turned.sum, summary.sum);
    EXPECT_EQ(turned.max_index, (Size3{1628, 10, 1640}));
  }
}

TEST_F(HugeImages, AVolumeEndsAsItsLastVoxelsDoAlone) {
  const ScanGeometry geometry = CircularScan({1000, 1500}, 41);
  const Image views = Project(SheppLogan(200), geometry, Grid::Centred({301, 299, 1}, {2, 2, 1}));
  const Fdk fdk(device, geometry);
  const Grid grid = Grid::Centred({1631, 1633, 1629}, {0.1, 0.1, 0.1});
  const Region last = {{0, 0, 1626}, {1631, 1633, 3}};
  const std::vector<double> expected = Values(fdk.Run(views, grid.Part(last)));

  const DeviceImage volume = fdk.Run(DeviceImage(device, views), grid);
  const Image resident =
      Resampler(device, {Interpolation::kNearest}).Run(volume, {}, grid.Part(last)).Download();
  EXPECT_LT(RelativeRms(Values(resident), expected), 1e-4);
  EXPECT_LT(RelativeRms(Values(ImageSource(fdk.Run(views, grid)).Read(last)), expected), 1e-4);
}

// Only the last views hold anything, and they lie past 2^32 samples.
TEST_F(HugeImages, AScansLastViewsCount) {
  constexpr std::size_t kViews = 1101;
  constexpr std::size_t kLast = 20;
  Image stack({Grid::Centred({2003, 2001, kViews}, {0.2, 0.2, 1}), PixelType::kUInt8});
  std::memset(stack.Data(), 0, stack.Format().Bytes());
  const Region last{{0, 0, kViews - kLast}, {2003, 2001, kLast}};
  const Image noise = RandomImage(stack.Format().Part(last).Packed(), 3);
  CopyPixels(noise, stack.MutableView().Part(last));
  const Fdk fdk(device, CircularScan({1000, 1500}, kViews));
  const Grid grid = Grid::Centred({41, 43, 45}, {4, 4, 4});

  const DeviceImage volume(device, ImageFormat{grid});
  FdkStream stream(fdk, stack.Format(), volume);
  for (std::size_t view = 0; view < kViews - kLast; ++view)
    stream.Add(ImageView(stack).Slices(0, 1));
  stream.Add(noise);
  stream.Finish();
  const std::vector<double> expected = Values(volume.Download());
  EXPECT_LT(RelativeRms(Values(fdk.Run(stack, grid)), expected), 1e-3);
  EXPECT_LT(RelativeRms(Values(fdk.Run(DeviceImage(device, stack), grid).Download()), expected),
            1e-3);
}

}  // namespace
}  // namespace voxcl::test
