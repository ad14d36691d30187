#include <random>
#include <regex>

#include "driver_faults.h"
#include "registration_pair.h"
#include "support.h"

namespace voxcl::test {
namespace {

using testing::ElementsAre;

constexpr std::uint64_t kKibibyte = 1024;

VOXCL_BOTH_STYLES(Pieces);

TEST_P(Pieces, TiledRotationsKeepEveryBit) {
  std::mt19937 random(2);
  const auto angle = [&] { return static_cast<double>(random() % 3600) / 10; };
  const Image image = RandomImage({ObliqueGrid({83, 77, 71}), PixelType::kUInt16}, 1);
  const Device whole = Open();
  // The first budget holds the input, and the second does not.
  for (const std::uint64_t budget : {1000 * kKibibyte, 200 * kKibibyte}) {
    const Device small = OpenWithin(budget);
    for (int round = 0; round < 6; ++round) {
      RotationOptions options{{angle(), angle(), angle()}, kInterpolations.at(round % 2), 9};
      if (round >= 4) options.degrees = {0, 90, round == 5 ? angle() : 0};
      options.expand = round == 1;
      EXPECT_TRUE(
          SameBits(Rotation(small, options).Run(image), Rotation(whole, options).Run(image)))
          << round;
    }
    EXPECT_LE(small.Statistics().peak_memory, budget);
  }
}

TEST_P(Pieces, FaultingInAnOutputChangesNoPixel) {
  const Image image = RandomImage({{{173, 157, 131}}}, 4);
  const RotationOptions options{{11, 23, 37}};
  const Image expected = Rotation(Open({{"fault_threads", 0}}), options).Run(image);
  // In place, the pages are faulted in while they are still the input.
  Image in_place = ImageSource(ImageView(image)).Read(image.GetGrid().Whole());
  Rotation(Open({{"fault_threads", 4}, {"zero_copy", 0}}), options)
      .Run(ImageView(in_place), in_place.MutableView());
  EXPECT_TRUE(SameBits(in_place, expected));
}

TEST_P(Pieces, CubicTilesHaveNoSeams) {
  const Image image = RandomImage({{{113, 97, 101}}}, 3);
  const RotationOptions options{{11, 23, 37}, Interpolation::kCubic};
  const std::vector<double> expected = Values(Rotation(Open(), options).Run(image));
  Image streamed(image.Format());
  Rotation(OpenWithin(4000 * kKibibyte, 1), options).Run(Streamed(image), StreamedTo(streamed));
  EXPECT_LT(LargestDifference(Values(streamed), expected), 1e-3);

  // The two images leave too little for the whole spline.
  const Device device = OpenWithin(12000 * kKibibyte);
  EXPECT_LT(
      LargestDifference(
          Values(Rotation(device, options).Run(DeviceImage(device, image)).Download()), expected),
      1e-3);
}

TEST(PieceSizes, AnyBudgetAboveTheLeastServesAStrongShrinking) {
  const Image image = RandomImage({{{121, 119, 117}}}, 3);
  const Grid coarse{{11, 10, 9}, {11.5, 12, 13}};
  for (const Interpolation method : {Interpolation::kLinear, Interpolation::kCubic}) {
    const Image expected = Resampler(Device(), {method}).Run(image, {}, coarse);
    for (const std::uint64_t budget : {2500, 7100, 8000}) {
      const Device device("", {{}, {{"zero_copy", 0}}, {}, budget * kKibibyte});
      EXPECT_LT(LargestDifference(Values(Resampler(device, {method}).Run(image, {}, coarse)),
                                  Values(expected)),
                1e-3);
    }
  }
}

TEST_P(Pieces, AFieldChangesItsGridInTiles) {
  const Image field = SmoothField(ObliqueGrid({51, 47, 43}), 5);
  const Grid grid = Grid::Centred({63, 59, 57}, {1.3, 1.1, 1.7});
  EXPECT_LT(LargestDifference(Values(ResampleField(OpenWithin(900 * kKibibyte), field, grid)),
                              Values(ResampleField({Open(), field}, grid).Download())),
            1e-4);
}

TEST_P(Pieces, WarpsFollowTheFieldIntoTheInput) {
  const Image image = RandomImage({ObliqueGrid({91, 73, 67})}, 5);
  std::vector<double> vectors = Values(SmoothField(image.GetGrid(), 7));
  vectors[999] = kAbsent;
  vectors[70001] = 1e30;
  const Image expected =
      Resampler(Open()).Warp(image, FromValues(FieldFormat(image.GetGrid()), vectors));
  for (const PixelType type : {PixelType::kFloat32, PixelType::kFloat64}) {
    const Image field = FromValues({image.GetGrid(), type, 3}, vectors);
    EXPECT_TRUE(SameBits(Resampler(OpenWithin(700 * kKibibyte)).Warp(image, field), expected));
  }
}

TEST_P(Pieces, MediansKeepEveryBit) {
  for (const auto& [size, radius] : {std::pair<Size3, Size3>{{71, 67, 59}, {1, 1, 1}},
                                     {{61, 47, 40}, {3, 4, 1}},
                                     {{531, 403, 1}, {2, 2, 2}}}) {
    const Image image = RandomImage({{size}, PixelType::kInt16}, 7);
    const Image expected = MedianFilter(Open(), radius).Run(image);
    Image streamed(image.Format());
    MedianFilter(OpenWithin(90 * kKibibyte, 1), radius).Run(Streamed(image), StreamedTo(streamed));
    EXPECT_TRUE(SameBits(streamed, expected));
    EXPECT_TRUE(SameBits(MedianFilter(OpenWithin(90 * kKibibyte), radius).Run(image), expected));
    EXPECT_TRUE(SameBits(MedianFilter(Open({{"launch_steps", 1}}), radius).Run(image), expected));
  }
}

TEST_P(Pieces, StatisticsDoNotDependOnTheCuts) {
  const Grid grid{{131, 83, 67}};
  const Image mask = RandomImage({grid, PixelType::kUInt8}, 8);
  const Selection selection{Region{{3, 1, 2}, {120, 80, 63}}, Streamed(mask)};
  for (const PixelType type : {PixelType::kUInt8, PixelType::kFloat32}) {
    const Image image = RandomImage({grid, type}, 9);
    const ImageStatistics whole(Open());
    const ImageStatistics small(OpenWithin(400 * kKibibyte));
    const ImageSummary expected = whole.Run(image, selection);
    const ImageSummary found = small.Run(Streamed(image), selection);
    EXPECT_EQ(found.count, expected.count);
    EXPECT_NEAR(found.sum, expected.sum, type == PixelType::kUInt8 ? 0 : 0.5);
    EXPECT_NEAR(found.std, expected.std, 1e-6 * expected.std);
    EXPECT_THAT((std::array{found.min_index, found.max_index}),
                ElementsAre(expected.min_index, expected.max_index));
    EXPECT_EQ(small.CountBins(image, {37}, selection).counts,
              whole.CountBins(image, {37}, selection).counts);
  }
}

TEST_P(Pieces, ShortLaunchesOfAResamplingChangeNothing) {
  const Image image = RandomImage({ObliqueGrid({41, 57, 39})}, 5);
  const Image field = SmoothField(image.GetGrid(), 4);
  const Device brief = Open({{"launch_steps", 1}});
  EXPECT_TRUE(SameBits(Resampler(brief).Warp(image, field), Resampler(Open()).Warp(image, field)));
  EXPECT_TRUE(
      SameBits(Rotation(brief, {{5, 6, 7}}).Run(image), Rotation(Open(), {{5, 6, 7}}).Run(image)));
}

TEST(PieceFaults, EveryOperationIsPlannedAgainAfterAFailure) {
  const Image image = RandomImage({{{83, 77, 71}}, PixelType::kUInt16}, 1);
  const Device device("", {{}, {{"zero_copy", 0}}});
  const Image rotated = Rotation(device, {{20, 30, 40}}).Run(image);
  const Image median = MedianFilter(device).Run(image);
  const double sum = ImageStatistics(device).Run(image).sum;
  for (const bool late : {false, true}) {
    const DriverFaults faults({400 * kKibibyte, late});
    EXPECT_TRUE(SameBits(Rotation(device, {{20, 30, 40}}).Run(image), rotated));
    EXPECT_TRUE(SameBits(MedianFilter(device).Run(image), median));
    EXPECT_EQ(ImageStatistics(device).Run(image).sum, sum);
    EXPECT_GE(DriverFaults::Failures(), 3U);
  }
}

TEST(PieceFaults, WorkInPlaceIsRefusedBeforeAVoxelChanges) {
  Image image = RandomImage({{{83, 77, 71}}}, 1);
  const Device small("", {{}, {{"zero_copy", 0}}, {}, 400 * kKibibyte});
  EXPECT_REFUSED(MedianFilter(small).Run(image, image.MutableView()), InvalidArgument, "in place");
  EXPECT_REFUSED(Rotation(small, {{0, 0, 9}}).Run(image, image.MutableView()), InvalidArgument,
                 "in place");
  EXPECT_TRUE(SameBits(image, RandomImage(image.Format(), 1)));
}

/// The refusal must come before any work, and name nearly what the work then takes.
void ExpectHonestRefusal(KernelStyle style, const std::function<void(const Device&)>& run) {
  const Device roomy("", {style, {{"zero_copy", 0}}});
  run(roomy);
  const auto peak = static_cast<double>(roomy.Statistics().peak_memory);
  const Device tiny("", {style, {{"zero_copy", 0}}, {}, 100 * kKibibyte});
  try {
    run(tiny);
    ADD_FAILURE() << "it fitted";
  } catch (const OutOfMemory& error) {
    std::cmatch needs;
    ASSERT_TRUE(std::regex_search(error.what(), needs,
                                  std::regex("needs ([0-9.]+) (.)iB.* budget of 100 KiB")))
        << error.what();
    EXPECT_NEAR(std::stod(needs[1]) * (needs[2] == "K" ? 0x1p10 : 0x1p20) / peak, 0.95, 0.1)
        << error.what();
  }
  EXPECT_EQ(tiny.Statistics().peak_memory, 0U);
}

TEST_P(Pieces, ARegistrationIsRefusedAtOnceWithBothAmounts) {
  const Image fixed = Scene({FixedGrid(), PixelType::kInt16});
  const Image moving = Plain();
  for (const RegistrationOptions& options :
       {RegistrationOptions{TransformKind::kDeformable, Metric::kLocalCorrelation},
        RegistrationOptions{TransformKind::kDeformable, Metric::kMind},
        RegistrationOptions{TransformKind::kRigid, Metric::kLocalCorrelation}}) {
    ExpectHonestRefusal(GetParam(), [&](const Device& device) {
      (void)Registration(device, options).Run(fixed, moving);
    });
  }
  for (const DemonsVariant variant : kVariants) {
    DemonsOptions options = OptionsOf(variant, 2);
    ExpectHonestRefusal(GetParam(), [&](const Device& device) {
      (void)Demons(device, options).Run(fixed, moving);
    });
    options.pyramid = HalvingPyramid({2, 2});
    ExpectHonestRefusal(GetParam(), [&](const Device& device) {
      (void)Demons(device, options).Run(fixed, moving);
    });
  }
}

TEST(DeviceLists, AllMeansEveryGpuOrElseEveryCpu) {
  std::vector<DeviceInfo> devices(4);
  for (DeviceInfo& device : devices) device.type = DeviceType::kCpu;
  EXPECT_THAT(SelectDevices(devices, "all"), ElementsAre(0, 1, 2, 3));
  devices[1].type = devices[3].type = DeviceType::kGpu;
  EXPECT_THAT(SelectDevices(devices, "ALL"), ElementsAre(1, 3));
  EXPECT_THAT(SelectDevices(devices, "3, 0,3"), testing::UnorderedElementsAre(3, 0));
  EXPECT_THAT(SelectDevices(devices, "cpu", Matches::kEvery), ElementsAre(0, 2));
  EXPECT_REFUSED(SelectDevices(devices, "0,7"), DeviceNotFound, "\"7\"");
  EXPECT_REFUSED(SelectDevices({}, "all"), DeviceNotFound, "no OpenCL device");
}

}  // namespace
}  // namespace voxcl::test
