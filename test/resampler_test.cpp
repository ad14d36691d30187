#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <random>
#include <set>

#include "core/pixel_traits.h"
#include "itk_reference.h"
#include "support.h"

namespace voxcl::test {
namespace {

/// A shear, stretch and shift that keeps the middle of `grid` near its place.
Affine RandomAffine(const Grid& grid, std::mt19937& random) {
  std::uniform_real_distribution<> small(-0.3, 0.3);
  const Vector3 centre =
      grid.PointAt({(grid.size[0] - 1) / 2.0, (grid.size[1] - 1) / 2.0, (grid.size[2] - 1) / 2.0});
  Affine affine;
  for (std::size_t row = 0; row < 3; ++row) {
    affine.offset[row] = small(random);
    for (std::size_t column = 0; column < 3; ++column) {
      const double change = small(random);
      affine.matrix[3 * row + column] += change;
      affine.offset[row] -= change * centre[column];
    }
  }
  return affine;
}

VOXCL_BOTH_STYLES(Resampling);

TEST_P(Resampling, MatchesItkOnRandomSizesAndTransforms) {
  const Device device = Open();
  std::mt19937 random(4);
  std::uniform_int_distribution<std::size_t> length(0, 39);
  for (unsigned trial = 0; trial < 24; ++trial) {
    const std::size_t dimension = 2 + trial % 2;
    // On an axis of two voxels, ITK's cubic interpolator reads outside its image.
    const auto next = [&](std::size_t divisor) {
      const std::size_t drawn = length(random) / divisor + 1;
      return drawn == 2 ? 1 : drawn;
    };
    const auto size = [&] { return Size3{next(1), next(1), dimension == 3 ? next(3) : 1}; };
    const Image image = RandomImage({ObliqueGrid(size(), dimension)}, trial);
    Grid output = ObliqueGrid(size(), dimension);
    output.spacing = {0.7, 1.1, 1.3};
    const Affine transform = RandomAffine(image.GetGrid(), random);
    const ResampleOptions options{kInterpolations[trial % 3], -7};
    EXPECT_LT(LargestDifference(Values(Resampler(device, options).Run(image, transform, output)),
                                ItkResample(image, transform, output, options)),
              0.002)
        << trial;
  }
}

// Mirrored, two voxels are a wave with a period of two, which the spline follows exactly.
TEST_P(Resampling, CubicIsExactOnTwoVoxels) {
  const Image pair = FromValues({{{2, 1, 1}}}, {0, 32});
  const Image fine = Resampler(Open(), {Interpolation::kCubic})
                         .Run(pair, {}, Grid{{7, 1, 1}, {0.25, 1, 1}, {-0.25, 0, 0}});
  EXPECT_THAT(Values(fine),
              testing::Pointwise(testing::DoubleNear(1e-4), {5, 0, 5, 16, 27, 32, 27}));
}

TEST_P(Resampling, ADisplacementThatIsNotFiniteLeadsOutside) {
  const Grid grid{{4, 1, 1}};
  const Image field =
      FromValues(FieldFormat(grid), {1, 0, 0, std::nan(""), 0, 0, 0, 1e38, 0, 0x1p32, 0, 0});
  for (const Interpolation interpolation : kInterpolations) {
    EXPECT_THAT(Values(Resampler(Open(), {interpolation, -1})
                           .Warp(FromValues({grid, PixelType::kInt16}, {5, 6, 7, 8}), field)),
                testing::ElementsAre(6, -1, -1, -1));
  }
}

TEST_P(Resampling, EveryTypeIsRoundedAndClampedFromItksResult) {
  const Device device = Open();
  std::vector<PixelType> types(kOtherTypes.begin(), kOtherTypes.end());
  types.push_back(PixelType::kUInt8);
  for (const PixelType type : types) {
    const PixelTraits& traits = TraitsOf(type);
    const Image image = RandomImage({ObliqueGrid({21, 13, 7}), type}, 1);
    for (const Interpolation interpolation : {Interpolation::kLinear, Interpolation::kCubic}) {
      const RotationOptions options{{10, 20, 30}, interpolation, 3};
      std::vector<double> expected = ItkRotate(image, options);
      for (double& value : expected) value = std::clamp(value, traits.lowest, traits.highest);
      // Positions are good to about 1e-8 voxel.
      const double tolerance = traits.integer ? 0.501 + 2e-8 * traits.highest : 2e-5;
      EXPECT_LT(LargestDifference(Values(Rotation(device, options).Run(image)), expected),
                tolerance)
          << traits.name;
    }
  }
}

TEST_P(Resampling, LabelsKeepEveryBit) {
  const Device device = Open({{"double_precision", 0}});
  const Grid grid = ObliqueGrid({21, 13, 7});
  const auto check = [&](auto highest) {
    using Label = decltype(highest);
    Image labels({grid, PixelTypeOf<Label>()});
    for (std::size_t at = 0; at < grid.VoxelCount(); ++at)
      labels.Data<Label>()[at] = highest - at % 3;
    const Resampler nearest(device, {Interpolation::kNearest, 9});
    for (const Image& moved :
         {Rotation(device, {{10, 20, 30}, Interpolation::kNearest, 9}).Run(labels),
          nearest.Warp(labels, SmoothField(grid, 3))}) {
      const std::set<Label> found(moved.Data<Label>(), moved.Data<Label>() + grid.VoxelCount());
      EXPECT_THAT(found, testing::ElementsAre(9, highest - 2, highest - 1, highest));
    }
  };
  check(std::numeric_limits<std::uint32_t>::max());
  check(std::numeric_limits<std::int32_t>::max());
  check(std::numeric_limits<std::uint64_t>::max());
}

TEST_P(Resampling, Float64WorksWithoutDoublePrecision) {
  const Resampler resampler(Open({{"double_precision", 0}}));
  const double infinity = std::numeric_limits<double>::infinity();
  const Image image =
      FromValues({{{6, 1, 1}}, PixelType::kFloat64}, {0, 0, -3e30, 5e30, 0.25, 0.75});
  Affine half_voxel;
  half_voxel.offset[0] = 0.5;
  EXPECT_THAT(Values(resampler.Run(image, half_voxel, Grid{{5, 1, 1}})),
              testing::Pointwise(testing::FloatEq(), {0.0, -1.5e30, 1e30, 2.5e30, 0.5}));

  const Image special =
      FromValues({{{3, 1, 1}}, PixelType::kFloat64}, {-infinity, std::nan(""), 1e-300});
  Image narrowed({special.GetGrid()});
  resampler.Run(special, {}, narrowed.MutableView());
  EXPECT_THAT(Values(narrowed), testing::ElementsAre(-infinity, testing::IsNan(), 0));
}

TEST_P(Resampling, CuttingTowardZeroKeepsConstantsAndClamps) {
  const Device device = Open();
  const Grid grid = ObliqueGrid({19, 11, 5});
  std::mt19937 random(1);
  for (const Interpolation interpolation : kInterpolations) {
    const Resampler resampler(device, {interpolation, 100, Rounding::kTowardZero});
    const Image constant =
        FromValues({grid, PixelType::kInt16}, std::vector<double>(grid.VoxelCount(), 100));
    EXPECT_TRUE(SameBits(resampler.Run(constant, RandomAffine(grid, random), grid), constant));
  }
  Image cut({{{5, 1, 1}}, PixelType::kInt8});
  Resampler(device, {Interpolation::kLinear, 0, Rounding::kTowardZero})
      .Run(FromValues({cut.GetGrid()}, {-1.5, 6.9, 1e9, -1e9, std::nan("")}), {},
           cut.MutableView());
  EXPECT_THAT(Values(cut), testing::ElementsAre(-1, 6, 127, -128, 0));
}

TEST_P(Resampling, LongAxesAndTurnsInAPlaneMatchItk) {
  const Device device = Open();
  for (const auto& [size, degrees] : {std::pair{Size3{16, 16, 5000}, Vector3{0, 0, 30}},
                                      std::pair{Size3{5, 4, 5000}, Vector3{0.01, 0, 30}}}) {
    const Image image = RandomImage({{size}}, 1);
    const RotationOptions options{degrees, Interpolation::kCubic};
    EXPECT_LT(
        LargestDifference(Values(Rotation(device, options).Run(image)), ItkRotate(image, options)),
        0.005);
  }
}

TEST_P(Resampling, WarpMatchesItkWithEveryInterpolation) {
  const Device device = Open();
  for (const Grid& grid :
       {ObliqueGrid({35, 23, 9}), ObliqueGrid({35, 23, 1}, 2), ObliqueGrid({3, 4, 70000})}) {
    const Image image = Waves({grid}, 0);
    const Image field = SmoothField(grid, 1.5);
    const Image wide_field = FromValues({grid, PixelType::kFloat64, grid.dimension}, Values(field));
    for (const Interpolation interpolation : kInterpolations) {
      const Resampler resampler(device, {interpolation, -5});
      const Image warped = resampler.Warp(image, field);
      EXPECT_LT(LargestDifference(Values(warped), ItkWarp(image, field, -5, interpolation)), 0.001)
          << grid.size[2] << " " << static_cast<int>(interpolation);
      EXPECT_TRUE(SameBits(warped, resampler.Warp(PaddedImage(image).ConstView(),
                                                  PaddedImage(wide_field).ConstView())));
    }
  }
}

TEST(ResamplingRefusals, NameTheCause) {
  const Resampler resampler{Device()};
  const Image image = RandomImage({{{5, 4, 3}}, PixelType::kInt64}, 1);
  Affine broken;
  broken.matrix[4] = std::nan("");
  EXPECT_REFUSED(resampler.Run(image, broken, image.GetGrid()), InvalidArgument, "finite");
  EXPECT_REFUSED(resampler.Run(image, {}, ObliqueGrid({5, 4, 1}, 2)), InvalidArgument, "is 2D");
  EXPECT_REFUSED(resampler.Warp(image, image), InvalidArgument, "a 3D field needs 3");
  EXPECT_REFUSED(
      Resampler(Device(), {Interpolation::kLinear, 0x1p63}).Run(image, {}, image.GetGrid()),
      InvalidArgument, "fill");
}

}  // namespace
}  // namespace voxcl::test
