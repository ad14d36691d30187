#include <cmath>
#include <limits>
#include <numeric>
#include <random>

#include "itk_reference.h"
#include "support.h"

namespace voxcl::test {
namespace {

// A few float roundings of the largest value; for integers, the rounding to nearest on top.
double Tolerance(PixelType type) { return type == PixelType::kFloat32 ? 5e-4 : 0.52; }

VOXCL_BOTH_STYLES(RotationTest);

TEST_P(RotationTest, LinearMatchesItkInEveryPixelType) {
  const Device device = Open();
  for (const PixelType type : kCommonTypes) {
    const Image image = RandomImage({ObliqueGrid({37, 21, 19}), type}, 1);
    const RotationOptions options{{20, -30, 140}, Interpolation::kLinear, 7};
    const Image rotated = Rotation(device, options).Run(image);
    EXPECT_EQ(rotated.Format().type, type);
    EXPECT_LT(LargestDifference(Values(rotated), ItkRotate(image, options)), Tolerance(type))
        << Name(type);
  }
}

TEST_P(RotationTest, MatchesItkOnRandomSizesAndAngles) {
  const Device device = Open();
  for (unsigned seed = 0; seed < 24; ++seed) {
    std::mt19937 random(seed);
    const auto length = [&] { return std::size_t{1} + random() % (random() % 4 == 0 ? 3 : 50); };
    const auto angle = [&] { return std::uniform_real_distribution<>(-400, 400)(random); };
    const bool flat = seed % 3 == 0;
    const Image image =
        RandomImage({ObliqueGrid({length(), length(), flat ? 1 : length()}, flat ? 2 : 3)}, seed);
    RotationOptions options{{flat ? 0 : angle(), flat ? 0 : angle(), angle()}};
    EXPECT_LT(
        LargestDifference(Values(Rotation(device, options).Run(image)), ItkRotate(image, options)),
        Tolerance(PixelType::kFloat32))
        << "seed " << seed;
    options.interpolation = Interpolation::kNearest;
    EXPECT_EQ(Values(Rotation(device, options).Run(image)), ItkRotate(image, options))
        << "seed " << seed;
  }
}

TEST_P(RotationTest, TurnsRightHandedAboutXThenYThenZ) {
  const Grid cube = Grid::Centred({5, 5, 5}, {1, 1, 1});
  const Device device = Open();
  const auto spot = [&](const Vector3& at) { return Draw({{1, at, {0.1, 0.1, 0.1}}}, cube); };
  const auto moves = [&](const Vector3& degrees, const Vector3& from, const Vector3& to) {
    return SameBits(Rotation(device, {degrees}).Run(spot(from)), spot(to));
  };
  EXPECT_TRUE(moves({90, 0, 0}, {0, 2, 0}, {0, 0, 2}));
  EXPECT_TRUE(moves({0, 90, 0}, {0, 0, 2}, {2, 0, 0}));
  EXPECT_TRUE(moves({0, 0, 90}, {2, 0, 0}, {0, 2, 0}));
  EXPECT_TRUE(moves({90, 90, 90}, {0, 2, 1}, {1, 2, 0}));
}

TEST_P(RotationTest, HalfTurnsAndQuarterTurnsOfACubeAreExact) {
  const Device device = Open();
  Image box = RandomImage(
      {{{18, 7, 12}, {0.7, 1.366, 2.5}, {-3.3, 91.7, 1e3}, {0, -1, 0, 1, 0, 0, 0, 0, 1}}}, 2);
  box.Data<float>()[5] = std::numeric_limits<float>::infinity();
  const Image cube = RandomImage({{{14, 14, 14}, {0.3, 0.3, 0.3}, {1, 2, 3}}}, 3);
  for (std::size_t axis = 0; axis < 3; ++axis) {
    RotationOptions options;
    options.degrees[axis] = 180;
    const Rotation half(device, options);
    EXPECT_FALSE(SameBits(half.Run(box), box));
    EXPECT_TRUE(SameBits(half.Run(half.Run(box)), box));

    options.degrees[axis] = -270;
    const Rotation quarter(device, options);
    EXPECT_TRUE(SameBits(quarter.Run(quarter.Run(cube)), half.Run(cube)));
  }
}

TEST_P(RotationTest, ExtremeValuesStayFiniteAndConstantsStayConstant) {
  const Device device = Open();
  const Grid grid{{23, 19, 17}};
  const double most = std::numeric_limits<float>::max();
  std::vector<double> values = Values(RandomImage({grid}, 4));
  for (double& value : values) value = value > -500 ? most : -most;
  for (const double value :
       Values(Rotation(device, {{11, 22, 33}}).Run(FromValues({grid}, values)))) {
    ASSERT_TRUE(std::isfinite(value));
  }
  const Image white =
      FromValues({grid, PixelType::kUInt16}, std::vector<double>(values.size(), 65535));
  EXPECT_TRUE(
      SameBits(Rotation(device, {{11, 22, 33}, Interpolation::kLinear, 65535}).Run(white), white));
}

TEST_P(RotationTest, ALongAxisKeepsFullPrecision) {
  const Image image =
      RandomImage({{{70001, 3, 1}, {1, 1, 1}, {}, {1, 0, 0, 0, 1, 0, 0, 0, 1}, 2}}, 5);
  // The ends move by a third of a voxel. Float positions there would be 0.004 voxels off.
  const RotationOptions options{{0, 0, 0.0005}};
  EXPECT_LT(
      LargestDifference(Values(Rotation(Open(), options).Run(image)), ItkRotate(image, options)),
      0.05);
}

// GPUs limit a launch to 65535 groups along y and z.
TEST_P(RotationTest, VeryTallAndVeryDeepImagesWork) {
  const Device device = Open();
  for (const Size3& size : {Size3{2, 1100001, 1}, Size3{1, 2, 600001}}) {
    const Image image = RandomImage({{size}, PixelType::kUInt8}, 1);
    const RotationOptions options{{180, 0, 0}, Interpolation::kNearest};
    EXPECT_TRUE(Values(Rotation(device, options).Run(image)) == ItkRotate(image, options));
  }
}

TEST_P(RotationTest, PaddingCopiesAndWideOffsetsChangeNothing) {
  const Image image = RandomImage({ObliqueGrid({35, 18, 11}), PixelType::kInt16}, 6);
  const RotationOptions options{{5, 50, -20}};
  const Image expected = Rotation(Open(), options).Run(image);
  for (const std::size_t zero_copy : {0, 1}) {
    PaddedImage output(image);
    Rotation(Open({{"zero_copy", zero_copy}, {"wide_index", 1}}), options)
        .Run(PaddedImage(image).ConstView(), output.View());
    EXPECT_EQ(output.bytes, PaddedImage(expected).bytes);
  }
}

TEST_P(RotationTest, WarpMatchesItk) {
  const Device device = Open();
  for (const std::size_t dimension : {2, 3}) {
    const Grid grid = ObliqueGrid({29, 23, dimension == 3 ? 13U : 1U}, dimension);
    Grid other{{21, 35, dimension == 3 ? 9U : 1U}, {1.1, 0.7, 2}, grid.origin};
    other.dimension = dimension;
    std::vector<double> shifts = Values(RandomImage(Demons::FieldFormat(other), 7));
    for (double& shift : shifts) shift /= 300;
    const Image field = FromValues(Demons::FieldFormat(other), shifts);
    const Image image = RandomImage({grid}, 8);
    EXPECT_LT(LargestDifference(Values(Warp(device, image, field, -5)), ItkWarp(image, field, -5)),
              0.02);
  }
}

TEST_P(RotationTest, AnAxisAndACentreGiveTheTurnTheyDescribe) {
  const Device device = Open();
  const Image cube = RandomImage({Grid::Centred({7, 7, 7}, {1, 1, 1}), PixelType::kInt32}, 1);
  // A third of a turn about the diagonal takes x to y, y to z and z to x.
  RotationOptions diagonal;
  diagonal.axis = {2, 2, 2};
  diagonal.angle = 120;
  EXPECT_TRUE(
      SameBits(Rotation(device, diagonal).Run(cube), Rotation(device, {{90, 0, 90}}).Run(cube)));

  RotationOptions off_centre{{0, 0, 180}, Interpolation::kCubic, -1};
  off_centre.centre = {1, 0, 0};
  EXPECT_THAT(Values(Rotation(device, off_centre).Run(FromValues({{{4, 1, 1}}}, {1, 2, 3, 4}))),
              testing::ElementsAre(3, 2, 1, -1));
}

TEST_P(RotationTest, ExpandingCutsNothingOff) {
  const Device device = Open();
  RotationOptions options{{0, 0, 90}};
  options.expand = true;
  const Image turned = Rotation(device, options).Run(FromValues({{{3, 2, 1}}}, {1, 2, 3, 4, 5, 6}));
  EXPECT_EQ(turned.GetGrid().size, (Size3{2, 3, 1}));
  EXPECT_THAT(Values(turned), testing::ElementsAre(4, 1, 5, 2, 6, 3));

  options.degrees = {20, -35, 50};
  options.centre = {40, 0, -10};
  const Grid grid = ObliqueGrid({41, 23, 17});
  const std::vector<double> ones(grid.VoxelCount(), 1);
  const std::vector<double> kept = Values(Rotation(device, options).Run(FromValues({grid}, ones)));
  EXPECT_NEAR(std::accumulate(kept.begin(), kept.end(), 0.0), ones.size(), 0.002 * ones.size());
}

TEST_P(RotationTest, AHalfTurnOfAConstantCubeKeepsItsCorners) {
  const Image cube =
      FromValues({{{3, 3, 3}, {0.1, 0.1, 0.1}, {-1234.56, 7.7, 0.3}}}, std::vector<double>(27, 5));
  for (const Interpolation interpolation : kInterpolations) {
    EXPECT_TRUE(SameBits(Rotation(Open(), {{0, 180, 0}, interpolation}).Run(cube), cube));
  }
}

TEST(RotationMemory, IsTheInputAndTheOutput) {
  const Device device("", {KernelStyle::kAutomatic, {{"zero_copy", 0}}});
  const Image image = RandomImage({{{33, 21, 15}}, PixelType::kUInt8}, 1);
  (void)Rotation(device, {{1, 2, 3}}).Run(image);
  EXPECT_EQ(device.Statistics().peak_memory, 2 * image.Format().Bytes());
}

TEST(RotationRefusals, NameTheCause) {
  const Device device;
  Image image = RandomImage({ObliqueGrid({9, 7, 1}, 2), PixelType::kUInt8}, 1);
  EXPECT_REFUSED(Rotation(device, {{0, std::nan(""), 0}}), InvalidArgument, "finite");
  EXPECT_REFUSED(Rotation(device, {{10, 0, 0}}).Run(image), InvalidArgument, "2D");
  for (const double fill : {-1.0, 256.0, 0.5, std::nan("")}) {
    EXPECT_REFUSED(Rotation(device, {{}, Interpolation::kLinear, fill}).Run(image), InvalidArgument,
                   "fill");
  }
  const DeviceImage on_device(device, image);
  EXPECT_REFUSED(Rotation(device, {}).Run(on_device, on_device), InvalidArgument, "in place");
  EXPECT_REFUSED(
      Rotation(device, {}).Run(on_device, DeviceImage(device, ImageFormat{image.GetGrid()})),
      InvalidArgument, "float32");
}

}  // namespace
}  // namespace voxcl::test
