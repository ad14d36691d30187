#include <cmath>
#include <limits>
#include <random>

#include "itk_reference.h"
#include "support.h"

namespace voxcl::test {
namespace {

// In mm. Float rounding alone separates voxcl from ITK.
constexpr double kTolerance = 1e-4;

double ErrorAgainstItk(const Device& device, const Image& fixed, const Image& moving,
                       unsigned iterations) {
  const std::vector<double> expected = ItkDemons(fixed, moving, iterations);
  return Rms(Difference(Values(Demons(device, {iterations}).Run(fixed, moving)), expected));
}

VOXCL_BOTH_STYLES(DemonsTest);

TEST_P(DemonsTest, MatchesItkOnDifferentObliqueGrids) {
  const Device device = Open();
  for (const std::size_t dimension : {2, 3}) {
    const Image fixed = Waves({ObliqueGrid({37, 29, dimension == 3 ? 35U : 1U}, dimension)}, 0);
    Grid other{{31, 43, dimension == 3 ? 27U : 1U},
               {1.2, 1, 2.2},
               {-9.1, -1.3, dimension == 3 ? 33.3 : 0}};
    other.dimension = dimension;
    const Image moving = Waves({other}, 1.5);
    EXPECT_GT(Rms(ItkDemons(fixed, moving, 8)), 0.3);
    EXPECT_LT(ErrorAgainstItk(device, fixed, moving, 8), kTolerance) << dimension << "D";
  }
}

TEST_P(DemonsTest, MatchesItkOnSizesAroundEveryTile) {
  const Device device = Open();
  const std::vector<Size3> sizes{{1, 9, 7},   {2, 2, 2},   {15, 1, 5},  {16, 17, 1}, {33, 65, 3},
                                 {255, 5, 4}, {257, 4, 5}, {258, 3, 3}, {531, 6, 3}, {5, 7, 67}};
  for (std::size_t each = 0; each < sizes.size(); ++each) {
    const ImageFormat format{ObliqueGrid(sizes[each]), kCommonTypes[each % kCommonTypes.size()]};
    EXPECT_LT(ErrorAgainstItk(device, Waves(format, 0), Waves(format, 0.4), 3), kTolerance)
        << testing::PrintToString(sizes[each]);
  }
}

TEST_P(DemonsTest, GivesTheSameBitsOnEveryRunAndThroughEveryInterface) {
  const Grid grid = ObliqueGrid({45, 38, 21});
  const Image fixed = Waves({grid}, 0);
  const Image moving = Waves({grid, PixelType::kInt16}, 2);
  const Image first = Demons(Open()).Run(fixed, moving);
  EXPECT_TRUE(SameBits(first, Demons(Open()).Run(PaddedImage(fixed).ConstView(), moving)));

  const Device device = Open({{"wide_index", 1}});
  ImageFormat padded = first.Format();
  padded.row_pitch = padded.RowBytes() + 8;
  const DeviceImage field(device, padded);
  Demons(device).Run(DeviceImage(device, fixed), DeviceImage(device, moving), field);
  EXPECT_TRUE(SameBits(first, field.Download()));
}

TEST_P(DemonsTest, EqualImagesAndNoIterationsGiveNoDisplacement) {
  const Device device = Open();
  const Image image = RandomImage({{{19, 13, 11}}}, 1);
  EXPECT_THAT(Values(Demons(device).Run(image, image)), testing::Each(0.0));
  EXPECT_THAT(Values(Demons(device, {0}).Run(image, RandomImage(image.Format(), 2))),
              testing::Each(0.0));
}

TEST_P(DemonsTest, AVoxelThatIsNotFiniteDoesNotSpread) {
  Image fixed = Waves({{{19, 13, 11}}}, 0);
  Image moving = Waves(fixed.Format(), 1);
  fixed.Data<float>()[1000] = std::numeric_limits<float>::quiet_NaN();
  moving.Data<float>()[1500] = std::numeric_limits<float>::infinity();
  EXPECT_THAT(Rms(Values(Demons(Open()).Run(fixed, moving))), testing::DoubleNear(0.6, 0.4));
}

TEST(DemonsMemory, StaysWithin48BytesAVoxel) {
  const Device device("", {KernelStyle::kAutomatic, {{"zero_copy", 0}}});
  const Image image = RandomImage({{{33, 21, 15}}}, 1);
  (void)Demons(device).Run(image, image);
  EXPECT_LE(device.Statistics().peak_memory, 48 * image.GetGrid().VoxelCount());
  EXPECT_EQ(device.Statistics().memory_in_use, 0);
}

TEST(DemonsRefusals, NameTheCause) {
  const Demons demons{Device()};
  const Image volume = RandomImage({{{5, 5, 5}}}, 1);
  EXPECT_REFUSED(demons.Run(volume, RandomImage({ObliqueGrid({5, 5, 1}, 2)}, 1)), InvalidArgument,
                 "is 2D");
  EXPECT_REFUSED(demons.Run(volume, RandomImage({{{5, 5, 5}, {1, 1, 1}, {0, 0, 90}}}, 1)),
                 InvalidArgument, "do not overlap");
  EXPECT_REFUSED(demons.Run(RandomImage({volume.GetGrid(), PixelType::kUInt8, 3}, 1), volume),
                 InvalidArgument, "3 components");
}

}  // namespace
}  // namespace voxcl::test
