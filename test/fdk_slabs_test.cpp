#include <algorithm>
#include <cmath>
#include <random>
#include <thread>

#include "driver_faults.h"
#include "support.h"

namespace voxcl::test {
namespace {

using testing::Each;
using testing::Gt;

constexpr std::uint64_t kKibibyte = 1024;

struct Scan {
  ScanGeometry geometry = CircularScan({300, 470, 7}, 23);
  Grid detector = Grid::Centred({67, 131, 1}, {2.3, 1.1, 1});
  Grid volume = Grid::Centred({45, 101, 39}, {1.7, 0.9, 1.9});
  FdkOptions options;

  [[nodiscard]] Image Projections() const { return Project(SheppLogan(44), geometry, detector); }
  [[nodiscard]] Image On(const Device& device, const Image& projections) const {
    return Fdk(device, geometry, options).Run(projections, volume);
  }
  /// From all rows of every view, in one piece.
  [[nodiscard]] Image Unsplit(const Device& device, const Image& projections) const {
    return Fdk(device, geometry, options).Run(DeviceImage(device, projections), volume).Download();
  }
};

// A seam would show in the worst voxel long before it does in the mean.
void ExpectSameToRounding(const Image& split, const Image& whole) {
  EXPECT_LT(LargestDifference(Values(split), Values(whole)), 2e-4 * Rms(Values(whole)));
}

VOXCL_BOTH_STYLES(FdkSlabs);

TEST_P(FdkSlabs, EqualTheUnsplitVolumeForEveryKindOfScan) {
  const std::vector<std::function<void(Scan&)>> kinds{
      [](Scan& /*plain*/) {},
      [](Scan& scan) { scan.geometry = CircularScan({300, 0}, 23, 180); },
      [](Scan& scan) { scan.geometry = CircularScan({300, 470}, 31, 220); },
      [](Scan& scan) { scan.geometry = CircularScan({300, 470, 0, 0, 0, 0, 0, 50, 9}, 23); },
      [](Scan& scan) { scan.geometry = CircularScan({300, 470, 0, 6, -9}, 23); },
      [](Scan& scan) { scan.geometry = CircularScan({300, 470, 0, 0, 94}, 23); },
      [](Scan& scan) { scan.volume.direction = {1, 0, 0, 0, 0, 1, 0, -1, 0}; },
      [](Scan& scan) { scan.volume.origin[1] += 60; },
      [](Scan& scan) { scan.options = {{}, RampWindow::kHann, 0.8, 0.9, 0.3}; },
      [](Scan& scan) { scan.options.mask_field_of_view = true; },
  };
  const Device whole = Open();
  for (const std::size_t zero_copy : {0, 1}) {
    const Device small = OpenWithin(600 * kKibibyte, zero_copy);
    for (std::size_t kind = 0; kind < kinds.size(); ++kind) {
      SCOPED_TRACE(kind);
      Scan scan;
      kinds[kind](scan);
      const Image projections = scan.Projections();
      Image volume({scan.volume});
      const FdkReport report =
          Fdk(small, scan.geometry, scan.options).Run(Streamed(projections), StreamedTo(volume));
      EXPECT_GT(report.slabs.at(0), 1U);
      ExpectSameToRounding(volume, scan.Unsplit(whole, projections));
    }
    EXPECT_LE(small.Statistics().peak_memory, 600 * kKibibyte);
  }
}

TEST_P(FdkSlabs, CorrectCountsAndCountEachRepairOnce) {
  Scan scan;
  const Image integrals = scan.Projections();
  std::mt19937 random(4);
  std::vector<double> flat(scan.detector.VoxelCount());
  for (double& air : flat) air = 30000 + static_cast<double>(random() % 9000);
  std::vector<double> counts = Values(integrals);
  for (std::size_t at = 0; at < counts.size(); ++at)
    counts[at] =
        at % 211 == 0 ? 0 : std::round(flat[at % flat.size()] * std::exp(-0.01 * counts[at]));
  const Image projections = FromValues({integrals.GetGrid(), PixelType::kUInt16}, counts);
  scan.options.correction.flat = std::make_shared<const Image>(FromValues({scan.detector}, flat));
  scan.volume.spacing[1] = 1.1;
  scan.volume.origin[1] = -55;

  Image volume({scan.volume});
  const FdkReport report = Fdk(OpenWithin(600 * kKibibyte), scan.geometry, scan.options)
                               .Run(Streamed(projections), StreamedTo(volume));
  EXPECT_EQ(report.RepairedPixels(), (counts.size() + 210) / 211);
  ExpectSameToRounding(volume, scan.Unsplit(Open(), projections));
  EXPECT_TRUE(
      SameBits(ToLineIntegrals(OpenWithin(100 * kKibibyte), projections, scan.options.correction),
               ToLineIntegrals(Open(), projections, scan.options.correction)));
}

TEST_P(FdkSlabs, APartReadsOnlyItsRowsAndWritesOnlyItsVoxels) {
  const Scan scan;
  const Image projections = scan.Projections();
  Image volume = FromValues({scan.volume}, std::vector<double>(scan.volume.VoxelCount(), 7));
  const Region part{{3, 40, 1}, {40, 11, 35}};
  const FdkReport report = Fdk(Open(), scan.geometry)
                               .Run(Streamed(projections), ImageTarget(volume.MutableView()), part);
  EXPECT_LT(report.bytes_read, projections.Format().Bytes() / 3);
  const std::vector<double> values = Values(volume);
  EXPECT_EQ(std::ranges::count(values, 7), values.size() - part.VoxelCount());
  ExpectSameToRounding(Streamed(volume).Read(part),
                       ImageSource(scan.Unsplit(Open(), projections)).Read(part));
}

TEST_P(FdkSlabs, DevicesShareThemAndReportOnTheCallersThread) {
  Scan scan;
  const Image projections = scan.Projections();
  const Image expected = scan.Unsplit(Open(), projections);
  std::vector<std::size_t> counts;
  scan.options.progress = [&, caller = std::this_thread::get_id()](std::size_t done,
                                                                   std::size_t total) {
    EXPECT_EQ(std::this_thread::get_id(), caller);
    EXPECT_EQ(total, 23U);
    counts.push_back(done);
  };
  Image volume({scan.volume});
  const Fdk fdk({Open(), OpenWithin(600 * kKibibyte)}, scan.geometry, scan.options);
  EXPECT_THAT(fdk.Run(Streamed(projections), StreamedTo(volume)).slabs,
              testing::AllOf(testing::SizeIs(2), Each(Gt(0U))));
  ExpectSameToRounding(volume, expected);
  EXPECT_TRUE(std::ranges::is_sorted(counts));
  EXPECT_EQ(counts.back(), 23U);

  const ImageTarget full({scan.volume}, [](const Region& /*region*/, const ImageView& /*pixels*/) {
    throw FileError("full");
  });
  EXPECT_REFUSED(fdk.Run(Streamed(projections), full), FileError, "full");
}

TEST_P(FdkSlabs, ArePlannedAgainWhenTheDriverHasLessThanItSaid) {
  Scan scan;
  const Image projections = scan.Projections();
  const Image expected = scan.Unsplit(Open(), projections);
  for (const FftEngine engine : {FftEngine::kClFft, FftEngine::kVkFft}) {
    scan.options.fft = engine;
    for (const bool late : {false, true}) {
      const Device device = Open({{"zero_copy", 0}});
      const DriverFaults faults({900 * kKibibyte, late});
      ExpectSameToRounding(scan.On(device, projections), expected);
      EXPECT_GT(DriverFaults::Failures(), 0U);
    }
  }
}

TEST(FdkFaults, AnyOneFailureIsSurvived) {
  const Scan scan;
  const Image projections = scan.Projections();
  const Device device(
      "",
      {{},
       {{"zero_copy", 0}, {"fdk_slabs", 2}, {"fdk_least_slab_kib", 1}, {"fdk_filter_kib", 256}}});
  const Image expected = scan.On(device, projections);
  const auto run_failing = [&](std::size_t call) {
    const DriverFaults faults({std::numeric_limits<std::uint64_t>::max(), false, call});
    ExpectSameToRounding(scan.On(device, projections), expected);
    EXPECT_EQ(DriverFaults::Failures(), call > 0 ? 1U : 0U) << call;
    return DriverFaults::Calls();
  };
  const std::size_t calls = run_failing(0);
  ASSERT_GT(calls, 40U);
  for (std::size_t call = 1; call <= calls; call += 1 + call / 20) run_failing(call);
}

TEST(FdkFaults, AStreamAndDeviceImagesTakeSmallerBatches) {
  const Scan scan;
  const Image projections = scan.Projections();
  const Device device("", {{}, {{"zero_copy", 0}}});
  const Image expected = scan.Unsplit(device, projections);
  const Fdk fdk(device, scan.geometry);
  const DeviceImage views(device, projections);
  const DeviceImage volume(device, ImageFormat{scan.volume});
  const DriverFaults faults({900 * kKibibyte, true});
  fdk.Run(views, volume);
  ExpectSameToRounding(volume.Download(), expected);
  const std::size_t failures = DriverFaults::Failures();
  FdkStream stream(fdk, projections.Format(), volume);
  stream.Add(projections);
  stream.Finish();
  ExpectSameToRounding(volume.Download(), expected);
  EXPECT_GT(DriverFaults::Failures(), failures);
}

TEST(FdkFaults, WhatCannotFitSaysBothAmounts) {
  const Scan scan;
  const Device tiny("", {{}, {}, {}, 20 * kKibibyte});
  EXPECT_THAT([&] { (void)scan.On(tiny, scan.Projections()); },
              testing::ThrowsMessage<OutOfMemory>(
                  testing::ContainsRegex("needs at least [0-9]+ KiB .* budget of 20 KiB")));
  const DriverFaults faults({kKibibyte});
  EXPECT_REFUSED(scan.On(Device(), scan.Projections()), OutOfMemory, "could not");
}

TEST(FdkFaults, LongRowsHaveTheirFftScratchWithinTheBudget) {
  Scan scan;
  scan.detector = Grid::Centred({9001, 5, 1}, {0.02, 2, 1});
  scan.volume = Grid::Centred({33, 3, 35}, {2, 1, 2});
  const Image projections = scan.Projections();
  const Image expected = scan.Unsplit(Device(), projections);
  for (const FftEngine engine : {FftEngine::kClFft, FftEngine::kVkFft}) {
    scan.options.fft = engine;
    const Device device("", {{}, {}, {}, 4096 * kKibibyte});
    const DriverFaults faults({4096 * kKibibyte});
    EXPECT_LT(RelativeRms(Values(scan.On(device, projections)), Values(expected)), 1e-3);
    EXPECT_EQ(DriverFaults::Failures(), 0U);
  }
}

TEST_P(FdkSlabs, ShortLaunchesChangeNothing) {
  Scan scan;
  scan.options.mask_field_of_view = true;
  const Image projections = scan.Projections();
  const auto run = [&](std::size_t steps) {
    const Device device = Open({{"launch_steps", steps}});
    const DriverFaults counting({});
    Image volume = scan.On(device, projections);
    return std::pair(std::move(volume), DriverFaults::Launches());
  };
  const auto [cut, many] = run(1);
  const auto [whole, few] = run(1U << 30U);
  EXPECT_TRUE(SameBits(cut, whole));
  EXPECT_GT(many, few + 39);
}

}  // namespace
}  // namespace voxcl::test
