// Random sizes, pixel types, geometries and budgets, against the plain references.
// --gtest_shuffle --gtest_repeat=N draws new cases, and --gtest_random_seed repeats them.

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>

#include "core/pixel_traits.h"
#include "fdk_reference.h"
#include "itk_reference.h"
#include "measure_reference.h"
#include "support.h"

namespace voxcl::test {
namespace {

using testing::DoubleNear;
using testing::Pointwise;
using testing::PrintToString;

constexpr int kCases = 6;

class Properties : public BothStyles {
 protected:
  template <class Values>
  auto OneOf(const Values& values) {
    return values.at(random() % values.size());
  }

  double Between(double low, double high) {
    return std::uniform_real_distribution(low, high)(random);
  }

  /// Each length is 1, a prime, or beside a power of two, where tiles end.
  Size3 AwkwardSize(std::size_t dimension, std::size_t most_voxels, std::size_t least = 1) {
    constexpr std::array<std::size_t, 20> kLengths{1,  1,  3,  5,  7,  9,  13,  15,  16,  17,
                                                   31, 33, 47, 63, 64, 65, 101, 129, 257, 521};
    for (;;) {
      Size3 size{1, 1, 1};
      std::generate_n(size.begin(), dimension, [&] { return std::max(OneOf(kLengths), least); });
      if (Grid{size}.VoxelCount() <= most_voxels) return size;
    }
  }

  ImageFormat AnyFormat(std::size_t most_voxels, std::size_t least = 1) {
    const std::size_t dimension = OneOf(std::array{2, 3, 3});
    return {ObliqueGrid(AwkwardSize(dimension, most_voxels, least), dimension),
            OneOf(kCommonTypes)};
  }

  static std::string Described(const ImageFormat& format) {
    return std::string(Name(format.type)) + " " + PrintToString(format.grid.size);
  }

  /// Raises a budget until `work` accepts it, so that the work is cut as finely as it can be.
  template <class Work>
  auto Squeezed(const Work& work) {
    const std::size_t zero_copy = random() % 2;
    for (std::uint64_t budget = 8192 + random() % 65536;; budget *= 2) {
      const Device device = OpenWithin(budget, zero_copy);
      try {
        auto result = work(device);
        EXPECT_LE(device.Statistics().peak_memory, budget);
        return result;
      } catch (const OutOfMemory&) {
        if (budget > device.Info().global_memory) throw;
      }
    }
  }

  /// Integers are rounded from the reference, and clamped to their range.
  static void ExpectResampled(const Image& result, std::vector<double> exact) {
    WithPixel(result.Format().type, [&](auto pixel) {
      using Limits = std::numeric_limits<decltype(pixel)>;
      const auto highest = static_cast<double>(Limits::max());
      for (double& value : exact) value = std::clamp<double>(value, Limits::lowest(), highest);
      const double rounding = Limits::is_integer ? 0.5 + 4e-6 * highest : 0.004;
      EXPECT_LE(LargestDifference(Values(result), exact), rounding);
    });
  }

  std::mt19937 random{GTEST_FLAG_GET(shuffle)
                          ? static_cast<unsigned>(testing::UnitTest::GetInstance()->random_seed())
                          : static_cast<unsigned>(GetParam())};
};

INSTANTIATE_TEST_SUITE_P(, Properties, testing::Values(KernelStyle::kGpu, KernelStyle::kCpu),
                         StyleName);

TEST_P(Properties, Fdk) {
  for (int each = 0; each < kCases; ++each) {
    const double sid = Between(250, 900);
    const double roll = OneOf(std::array{0.0, 0.0, Between(-3, 3), Between(-180, 180)});
    const double tilt = OneOf(std::array{0.0, Between(-4, 4)});
    const ScanGeometry geometry = CircularScan(
        {sid, sid * Between(1.2, 2), Between(0, 360), tilt, roll, 0, 0, Between(-4, 4)},
        OneOf(std::array{19, 23, 65}), OneOf(std::array{360, -360}));
    const auto spanning = [](const Size3& size, double length) {
      const auto step = [&](std::size_t axis) { return length / static_cast<double>(size[axis]); };
      return Grid::Centred(size, {step(0), step(1), step(2)});
    };
    const Image views = Project(SheppLogan(40), geometry, spanning(AwkwardSize(2, 9000, 9), 170));
    const Grid volume = spanning(AwkwardSize(3, 40000), Between(20, 90));
    SCOPED_TRACE(Described(views.Format()) + " to " + PrintToString(volume.size) + ", roll " +
                 PrintToString(roll) + ", tilt " + PrintToString(tilt));
    FdkOptions options;
    options.half_fan = false;
    const Image result = Squeezed(
        [&](const Device& device) { return Fdk(device, geometry, options).Run(views, volume); });
    EXPECT_LT(RelativeRms(Values(result), ReferenceFdk(views, geometry, volume)), 1e-4);
  }
}

TEST_P(Properties, Rotation) {
  for (int each = 0; each < kCases; ++each) {
    const Image image = RandomImage(AnyFormat(150000), random());
    RotationOptions options{{0, 0, Between(-180, 180)}, OneOf(kInterpolations), 7};
    if (image.GetGrid().dimension == 3)
      std::generate_n(options.degrees.begin(), 2, [&] { return Between(-180, 180); });
    SCOPED_TRACE(Described(image.Format()) + " by " + PrintToString(options.degrees));
    ExpectResampled(
        Squeezed([&](const Device& device) { return Rotation(device, options).Run(image); }),
        ItkRotate(image, options));
  }
}

TEST_P(Properties, Warping) {
  for (int each = 0; each < kCases; ++each) {
    const Image image = Waves(AnyFormat(100000), 0);
    const Image field = SmoothField(image.GetGrid(), Between(0.1, 9));
    SCOPED_TRACE(Described(image.Format()));
    ExpectResampled(
        Squeezed([&](const Device& device) { return Resampler(device).Warp(image, field); }),
        ItkWarp(image, field, 0));
  }
}

TEST_P(Properties, Demons) {
  for (int each = 0; each < kCases / 2; ++each) {
    const DemonsOptions options = OptionsOf(OneOf(kVariants), 3);
    // On an axis of one voxel, the gradient of ITK's other variants reads outside its image.
    const ImageFormat format =
        AnyFormat(30000, options.settings.variant == DemonsVariant::kClassic ? 1 : 2);
    const Image fixed = Waves(format, 0);
    const Image moving = Waves({format.grid}, Between(0.2, 1));
    SCOPED_TRACE(Described(format) + ", variant " + PrintToString(options.settings.variant));
    const Image field =
        Squeezed([&](const Device& device) { return Demons(device, options).Run(fixed, moving); });
    EXPECT_LT(Rms(Difference(Values(field), ItkRegister(fixed, moving, options).field)), 1e-3);
  }
}

TEST_P(Properties, Median) {
  for (int each = 0; each < kCases / 2; ++each) {
    const Image image = SummableImage(AnyFormat(60000), random());
    const Size3 radius = OneOf(std::array{Size3{1, 1, 1}, Size3{1, 1, 1}, Size3{2, 1, 0}});
    SCOPED_TRACE(Described(image.Format()) + ", radius " + PrintToString(radius));
    const Image result =
        Squeezed([&](const Device& device) { return MedianFilter(device, radius).Run(image); });
    EXPECT_EQ(LargestDifference(Values(result), ItkMedian(image, radius)), 0);
  }
}

TEST_P(Properties, Statistics) {
  for (int each = 0; each < kCases; ++each) {
    const Image image = SummableImage(AnyFormat(150000), random());
    const Region region = RandomRegion(image.GetGrid().size, random());
    const HistogramOptions bins{1 + random() % 300};
    SCOPED_TRACE(Described(image.Format()));
    const auto [summary, histogram] = Squeezed([&](const Device& device) {
      const ImageStatistics statistics(device);
      return std::pair(statistics.Run(image, {region}),
                       statistics.CountBins(image, bins, {region}));
    });
    ExpectSummary(summary, image, region);
    ExpectHistogram(histogram, image, region);
  }
}

TEST_P(Properties, Centroids) {
  for (int each = 0; each < kCases; ++each) {
    const Size3 size = AwkwardSize(2, 40000);
    const auto anywhere = [&](int axis) { return Between(0, static_cast<double>(size[axis] - 1)); };
    std::vector<PixelPoint> references(OneOf(std::array{1, 17, 67}));
    for (PixelPoint& point : references) point = {anywhere(0), anywhere(1)};
    const Image frame = SpotFrame({{size}, OneOf(kCommonTypes)}, {references[0]}, 9, 200, 20);
    const CentroidOptions options{Between(1, 20)};
    SCOPED_TRACE(Described(frame.Format()) + ", radius " + PrintToString(options.radius));
    const std::vector<Spot> spots = Squeezed(
        [&](const Device& device) { return Centroider(device, references, options).Run(frame); });
    for (std::size_t at = 0; at < spots.size(); ++at) {
      EXPECT_THAT(
          spots[at].position,
          Pointwise(DoubleNear(1e-4), PlainCentroid(frame, references[at], options).position));
    }
  }
}

}  // namespace
}  // namespace voxcl::test
