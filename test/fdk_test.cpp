#include <clFFT.h>

#include <algorithm>
#include <cmath>
#include <future>
#include <random>

#include "fdk_reference.h"
#include "support.h"

namespace voxcl::test {
namespace {

constexpr double kExact = 1e-5;

struct Scan {
  ScanGeometry geometry = CircularScan({300, 470, 7}, 23);
  Grid detector = Grid::Centred({67, 45, 1}, {2.3, 2.9, 1});
  Grid volume = Grid::Centred({37, 41, 29}, {2.1, 1.9, 2.4});

  [[nodiscard]] Image Projections() const { return Project(SheppLogan(40), geometry, detector); }
};

double ErrorAgainstReference(const Device& device, const Scan& scan,
                             const FdkOptions& options = {}) {
  const Image projections = scan.Projections();
  return RelativeRms(Values(Fdk(device, scan.geometry, options).Run(projections, scan.volume)),
                     ReferenceFdk(projections, scan.geometry, scan.volume));
}

VOXCL_BOTH_STYLES(FdkTest);

TEST_P(FdkTest, MatchesReferenceWithBothFftEngines) {
  for (const FftEngine engine : {FftEngine::kClFft, FftEngine::kVkFft}) {
    FdkOptions options;
    options.fft = engine;
    EXPECT_LT(ErrorAgainstReference(Open(), {}, options), kExact);
  }
}

TEST_P(FdkTest, MatchesReferenceWithSlicesAcrossTheAxis) {
  Scan scan;
  scan.volume.direction = {1, 0, 0, 0, 0, 1, 0, -1, 0};
  scan.volume.origin = {scan.volume.origin[0], scan.volume.origin[2], -scan.volume.origin[1]};
  EXPECT_LT(ErrorAgainstReference(Open(), scan), kExact);
}

TEST_P(FdkTest, AnInterruptedStreamRefusesToGoOn) {
  const Scan scan;
  const Device device = Open();
  const Image views = scan.Projections();
  FdkStream stream(Fdk(device, scan.geometry), views.Format(),
                   DeviceImage(device, ImageFormat{scan.volume}));
  {
    const Interruption interruption([] { throw std::range_error("stop"); });
    EXPECT_THROW(stream.Add(views), std::range_error);
  }
  EXPECT_REFUSED(stream.Add(views), InvalidArgument, "cannot go on");
  EXPECT_LT(ErrorAgainstReference(device, scan), kExact);
}

TEST_P(FdkTest, MatchesReferenceWithAllNineParametersVarying) {
  const Device device = Open();
  for (unsigned seed = 0; seed < 6; ++seed) {
    std::mt19937 random(seed);
    const auto around = [&](double centre, double reach) {
      return std::uniform_real_distribution<>(centre - reach, centre + reach)(random);
    };
    Scan scan;
    const double roll = around(0, 180);
    for (ViewGeometry& view : scan.geometry) {
      view = {around(300, 9), around(470, 9),   around(view.gantry_angle, 5),
              around(4, 6),   around(roll, 25), around(2, 4),
              around(-3, 4),  around(1, 4),     around(5, 4)};
    }
    std::shuffle(scan.geometry.begin(), scan.geometry.end(), random);
    FdkOptions options;
    options.half_fan = false;
    EXPECT_LT(ErrorAgainstReference(device, scan, options), kExact) << "seed " << seed;
  }
}

TEST_P(FdkTest, MatchesReferenceOnAwkwardVolumes) {
  const Device device = Open();
  const std::vector<Grid> volumes{
      Grid::Centred({1, 1, 1}, {1, 1, 1}),         Grid::Centred({33, 1, 17}, {2, 2, 4}),
      Grid::Centred({3, 263, 5}, {9, 0.4, 9}),     Grid::Centred({19, 35, 21}, {0.2, 0.2, 0.2}),
      Grid::Centred({17, 19, 18}, {9.5, 11, 9.5}), ObliqueGrid({21, 19, 17})};
  for (const Grid& volume : volumes) {
    Scan scan;
    scan.volume = volume;
    EXPECT_LT(ErrorAgainstReference(device, scan), kExact) << testing::PrintToString(volume.size);
  }
}

TEST_P(FdkTest, MatchesReferenceWhereAVoxelSpansManyPixels) {
  Scan scan;
  scan.geometry.resize(1);
  scan.detector = Grid::Centred({301, 283, 1}, {0.5, 0.5, 1});
  EXPECT_LT(ErrorAgainstReference(Open(), scan), kExact);
}

// The CPU kernel has a loop for voxels about one row apart. These overshoot the detector's ends.
TEST_P(FdkTest, MatchesReferenceNearTheDetectorsResolution) {
  const Device device = Open();
  for (const double upwards : {1.0, -1.0}) {
    for (const double voxel : {0.55, 0.638, 0.72}) {
      Scan scan;
      scan.detector = Grid::Centred({67, 71, 1}, {2.3, 1, 1});
      scan.detector.direction[4] = upwards;
      scan.detector.origin[1] *= upwards;
      scan.volume = Grid::Centred({13, 131, 11}, {4, voxel, 4});
      EXPECT_LT(ErrorAgainstReference(device, scan), kExact) << upwards << " " << voxel;
    }
  }
}

// So it has for a leaning column, whose anchors it finds for 256 voxels at a time. These columns
// also pass beside the detector.
TEST_P(FdkTest, MatchesReferenceNearTheResolutionOfATiltedDetector) {
  const Device device = GetParam() == KernelStyle::kCpu ? Open({{"fdk_run", 512}}) : Open();
  for (const auto& [tilt, roll] : {std::pair{0.0, 1.5}, {2.0, 0.0}, {-1.0, -7.5}, {1.0, 183.0}}) {
    for (const double voxel : {0.58, 0.638, 0.7}) {
      Scan scan{CircularScan({300, 470, 7, tilt, roll}, 11)};
      scan.detector = Grid::Centred({67, 283, 1}, {1, 1, 1});
      scan.volume = Grid::Centred({13, 307, 5}, {4, voxel, 4});
      EXPECT_LT(ErrorAgainstReference(device, scan), kExact) << roll << " " << voxel;
    }
  }
}

// The CPU kernel has a loop for each range of drift across columns, and of span across rows.
TEST_P(FdkTest, MatchesReferenceAtEveryDegreeOfTilt) {
  const Device device = Open();
  for (const double roll : {0.4, 2.2, 9.0, 35.0}) {
    for (const double voxel : {2.5, 5.5, 9.0}) {
      Scan scan{CircularScan({300, 470, 7, roll / 3, roll}, 23)};
      scan.volume = Grid::Centred({13, 41, 11}, {7, voxel, 7});
      EXPECT_LT(ErrorAgainstReference(device, scan), kExact) << roll << " " << voxel;
    }
  }
}

TEST_P(FdkTest, MatchesReferenceWithoutVendorExtensions) {
  const Device device = Open({{"vendor_extensions", 0}});
  for (const double roll : {0.0, 3.0}) {
    for (const double voxel : {1.9, 6.0}) {
      Scan scan{CircularScan({300, 470, 7, 0, roll}, 23)};
      scan.volume = Grid::Centred({13, 41, 11}, {2, voxel, 2});
      EXPECT_LT(ErrorAgainstReference(device, scan), kExact) << roll << " " << voxel;
    }
  }
}

TEST_P(FdkTest, MatchesReferenceWithNegativeDistancesAndFlippedImages) {
  Scan scan;
  scan.geometry = CircularScan({-300, -470}, 19);
  scan.detector.direction = {0, -1, 0, -1, 0, 0, 0, 0, -1};
  scan.detector.origin = {63.8, 75.9, 0};
  EXPECT_LT(ErrorAgainstReference(Open(), scan), kExact);
}

// A ramp in any other direction gives a wrong density, so this needs no reference.
TEST_P(FdkTest, RecoversTheDensityOfARodAtAnyRoll) {
  const Device device = Open();
  const Phantom rod{{0.02, {4, 0, -3}, {14, 45, 18}, 20}};
  const Grid core = Grid::Centred({7, 7, 7}, {1.5, 1.5, 1.5});
  for (const double roll : {0.0, 0.6, 17.0, 45.0, 63.0, 90.0, 135.0, 180.0, 270.6, -30.0}) {
    const ScanGeometry geometry = CircularScan({600, 900, 0, 0, roll}, 90);
    const Image projections = Project(rod, geometry, Grid::Centred({141, 125, 1}, {1.1, 1.25, 1}));
    const std::vector<double> values = Values(Fdk(device, geometry).Run(projections, core));
    EXPECT_THAT(values, testing::Each(testing::DoubleNear(0.02, 1e-4))) << "roll " << roll;
  }
}

TEST_P(FdkTest, GivesOneVolumeHoweverTheViewsArrive) {
  const Scan scan;
  const Image projections = scan.Projections();
  const std::map<std::string, std::size_t> small{
      {"fdk_batch_views", 5}, {"fdk_filter_kib", 24}, {"zero_copy", 0}, {"staging_kib", 16}};
  const Device device = Open(small);
  const Fdk fdk(device, scan.geometry);
  const Image whole = fdk.Run(projections, scan.volume);
  EXPECT_LT(RelativeRms(Values(whole), ReferenceFdk(projections, scan.geometry, scan.volume)),
            kExact);
  EXPECT_TRUE(SameBits(whole, fdk.Run(DeviceImage(device, projections), scan.volume).Download()));

  PaddedImage padded(RandomImage({scan.volume}, 1));
  fdk.Run(PaddedImage(projections).ConstView(), padded.View());
  EXPECT_EQ(padded.bytes, PaddedImage(whole).bytes);

  const DeviceImage volume(device, ImageFormat{scan.volume});
  FdkStream stream(fdk, projections.Format(), volume);
  for (std::size_t view = 0; view < scan.geometry.size(); ++view) {
    stream.Add({{scan.detector}, projections.Data<float>() + view * scan.detector.VoxelCount()});
  }
  stream.Finish();
  EXPECT_TRUE(SameBits(whole, volume.Download()));
}

// With a far source and one view, a row of voxels shows the filtered row itself.
TEST_P(FdkTest, WindowsScaleEachFrequencyAsRtkDoes) {
  constexpr std::size_t kWidth = 255;
  const double pi = std::acos(-1.0);
  const Device device = Open();
  const Grid row = Grid::Centred({kWidth, 1, 1}, {1, 1, 1});
  for (const double frequency : {0.1, 0.3, 0.8}) {
    std::vector<double> wave;
    for (const Vector3& point : Points(row)) {
      wave.push_back(std::cos(pi * frequency * point[0]) * std::exp(-std::pow(point[0] / 45, 2)));
    }
    for (const double cut_off : {0.5, 1.0}) {
      const double angle = pi * frequency * 256 / std::round(257 * cut_off);
      for (const auto& [window, gain] : std::map<RampWindow, double>{
               {RampWindow::kRamLak, 1},
               {RampWindow::kSheppLogan, std::sin(angle / 2) / (angle / 2)},
               {RampWindow::kCosine, std::cos(angle / 2)},
               {RampWindow::kHamming, 0.54 + 0.46 * std::cos(angle)},
               {RampWindow::kHann, 0.5 + 0.5 * std::cos(angle)}}) {
        const Image volume =
            Fdk(device, {{1e5, 1e5}}, {{}, window, cut_off}).Run(FromValues({row}, wave), row);
        EXPECT_NEAR(Values(volume)[kWidth / 2] / (pi * frequency / 2), angle < pi ? gain : 0, 0.01)
            << frequency << " " << cut_off << " " << static_cast<int>(window);
      }
    }
  }
}

TEST_P(FdkTest, HannYScalesEachFrequencyAlongTheAxis) {
  const double pi = std::acos(-1.0);
  const Device device = Open();
  const Grid detector = Grid::Centred({101, 101, 1}, {1, 1, 1});
  for (const double roll : {0.0, 90.0}) {
    std::vector<double> wave;
    for (const auto& [x, y, z] : Points(detector)) {
      wave.push_back(std::cos(pi * 0.3 * (roll == 0 ? y : x)) * std::exp(-(x * x + y * y) / 900));
    }
    const auto centre = [&](double cut_off) {
      FdkOptions options;
      options.hann_y = cut_off;
      return Values(Fdk(device, {{1e5, 1e5, 0, 0, roll}}, options)
                        .Run(FromValues({detector}, wave), Grid{}))[0];
    };
    for (const double cut_off : {0.6, 1.0}) {
      EXPECT_NEAR(centre(cut_off) / centre(0), 0.5 + 0.5 * std::cos(pi * 0.3 / cut_off), 0.01);
    }
  }
}

TEST_P(FdkTest, APreviewHoldsTheViewsSoFarAndLeavesTheResultAlone) {
  const Device device = Open();
  const Scan scan;
  Image projections = scan.Projections();
  FdkOptions options;
  options.water = 0.2;
  const Fdk fdk(device, scan.geometry, options);
  const std::vector<double> whole = Values(fdk.Run(projections, scan.volume));
  const DeviceImage volume(device, ImageFormat{scan.volume});
  FdkStream stream(fdk, projections.Format(), volume);
  EXPECT_THAT(Values(stream.Preview().Download()), testing::Each(-1000.0));
  stream.Add(ImageView(projections).Slices(0, 9));
  const std::vector<double> early = Values(stream.Preview().Download());
  stream.Add(ImageView(projections).Slices(9, 14));
  stream.Finish();
  EXPECT_LT(RelativeRms(Values(volume.Download()), whole), 1e-6);
  EXPECT_TRUE(SameBits(stream.Preview().Download(), volume.Download()));

  std::fill_n(projections.Data<float>() + 9 * scan.detector.VoxelCount(),
              14 * scan.detector.VoxelCount(), 0);
  EXPECT_LT(RelativeRms(early, Values(fdk.Run(projections, scan.volume))), 1e-6);
}

TEST_P(FdkTest, MemoryDoesNotGrowWithTheViews) {
  const auto peak = [](std::size_t views) {
    const Device device = Open({{"zero_copy", 0}});
    Scan scan;
    scan.geometry = CircularScan({300, 470}, views);
    (void)Fdk(device, scan.geometry).Run(scan.Projections(), scan.volume);
    return device.Statistics().peak_memory;
  };
  constexpr std::size_t kGeometryBytesPerView = 160;
  EXPECT_LE(peak(1000), peak(200) + 800 * kGeometryBytesPerView);
}

TEST(FdkLibraries, AnApplicationsOwnClFftPlanSurvives) {
  const Device own;
  const std::size_t length = 48;
  clfftPlanHandle plan = 0;
  ASSERT_EQ(clfftSetup(nullptr), CLFFT_SUCCESS);
  ASSERT_EQ(clfftCreateDefaultPlan(&plan, own.Context(), CLFFT_1D, &length), CLFFT_SUCCESS);
  FdkOptions options;
  options.fft = FftEngine::kClFft;
  EXPECT_LT(ErrorAgainstReference(Device(), {}, options), kExact);

  std::size_t kept = 0;
  EXPECT_EQ(clfftGetPlanLength(plan, CLFFT_1D, &kept), CLFFT_SUCCESS);
  EXPECT_EQ(kept, length);
  clfftDestroyPlan(&plan);
  clfftTeardown();
}

// Beyond 4096 points both libraries split a transform into several passes.
TEST(FdkLibraries, BothFilterAWideDetector) {
  const Device device;
  const Scan scan{CircularScan({300, 470}, 5), Grid::Centred({2501, 2, 1}, {0.06, 9, 1}),
                  Grid::Centred({31, 1, 29}, {2, 2, 2})};
  for (const FftEngine engine : {FftEngine::kClFft, FftEngine::kVkFft}) {
    FdkOptions options;
    options.fft = engine;
    // A float resolves 1e-4 pixel this far out, and five views do not average that away.
    EXPECT_LT(ErrorAgainstReference(device, scan, options), 1e-4);
  }
}

TEST(FdkLibraries, ThreadsReconstructOnOneDeviceAtOnce) {
  const Scan scan;
  const Image projections = scan.Projections();
  const Fdk fdk(Device(), scan.geometry);
  std::vector<std::future<Image>> volumes(4);
  for (auto& volume : volumes) {
    volume = std::async(std::launch::async, [&] { return fdk.Run(projections, scan.volume); });
  }
  const Image expected = fdk.Run(projections, scan.volume);
  for (auto& volume : volumes) EXPECT_TRUE(SameBits(volume.get(), expected));
}

TEST(FdkProgress, CountsEveryViewInOrderAndCanCancel) {
  const Device device("", {KernelStyle::kAutomatic, {{"fdk_batch_views", 5}}});
  const Scan scan;
  std::vector<std::size_t> reports;
  FdkOptions options;
  options.progress = [&](std::size_t done, std::size_t /*total*/) { reports.push_back(done); };
  (void)Fdk(device, scan.geometry, options).Run(scan.Projections(), scan.volume);
  EXPECT_THAT(reports, testing::ElementsAre(5, 10, 15, 20, 23));

  options.progress = [](std::size_t /*done*/, std::size_t /*total*/) {
    throw std::range_error("stop");
  };
  EXPECT_REFUSED(Fdk(device, scan.geometry, options).Run(scan.Projections(), scan.volume),
                 std::range_error, "stop");
  EXPECT_EQ(device.Statistics().memory_in_use, 0);
}

TEST(FdkRefusals, NameWhatWouldGiveAWrongVolume) {
  const Device device;
  const Scan scan;
  const Image projections = scan.Projections();
  const auto run = [&](const ScanGeometry& geometry, const Grid& volume) {
    return Fdk(device, geometry).Run(projections, volume);
  };
  EXPECT_REFUSED(run(CircularScan({300, 470}, 23, 170), scan.volume), InvalidArgument,
                 "162.6 degrees, but this scan needs 198.3");
  EXPECT_REFUSED(run(CircularScan({300, 0}, 23, 166), scan.volume), InvalidArgument, "needs 180");
  EXPECT_REFUSED(run(CircularScan({300, 470}, 23, 6.283), scan.volume), InvalidArgument, "radians");
  EXPECT_REFUSED(run(CircularScan({300, 470, 0, 0, 0, 0, 0, 60}, 23, 220), scan.volume),
                 InvalidArgument, "with a half fan");
  EXPECT_REFUSED(run(CircularScan({300, 470, 0, 0, 0, 0, 0, 72}, 23), scan.volume), InvalidArgument,
                 "--neworigin");
  ScanGeometry helix = scan.geometry;
  for (ViewGeometry& view : helix)
    view.source_offset_y = view.projection_offset_y = view.gantry_angle / 9;
  EXPECT_REFUSED(run(helix, scan.volume), InvalidArgument, "helical");
  helix[3].source_to_detector = 0;
  EXPECT_REFUSED(run(helix, scan.volume), InvalidArgument, "mix a parallel beam");
  EXPECT_REFUSED(run(CircularScan({300, 470}, 22), scan.volume), InvalidArgument,
                 "22 views, but there are 23");

  EXPECT_REFUSED(run({}, scan.volume), InvalidArgument, "no views");
  EXPECT_REFUSED(run(scan.geometry, Grid::Centred({9, 9, 9}, {70, 1, 70})), InvalidArgument,
                 "X-ray source");
  EXPECT_REFUSED(run(scan.geometry, {{9, 9, 9}, {1, 1, 1}, {0, 500, 0}}), InvalidArgument,
                 "off the detector");
  EXPECT_REFUSED(Fdk(device, scan.geometry, {{}, RampWindow::kHann, -1}), InvalidArgument,
                 "cut-off");

  const DeviceImage volume(device, ImageFormat{scan.volume});
  FdkStream stream(Fdk(device, scan.geometry), projections.Format(), volume);
  EXPECT_REFUSED(stream.Finish(), InvalidArgument, "only 0 were given");
}

TEST(PhantomTest, ProjectsTheExactChordsOfASphere) {
  const Grid detector = Grid::Centred({31, 17, 1}, {3, 5, 1});
  const std::vector<double> values =
      Values(Project({{2, {0, 0, 0}, {20, 20, 20}}}, {{100, 200, 33}}, detector));
  std::vector<double> expected;
  for (const Vector3& pixel : Points(detector)) {
    const double miss = 100 * std::sin(std::atan2(std::hypot(pixel[0], pixel[1]), 200));
    expected.push_back(2 * 2 * std::sqrt(std::max(0.0, 20 * 20 - miss * miss)));
  }
  EXPECT_LT(LargestDifference(values, expected), 1e-5);
}

}  // namespace
}  // namespace voxcl::test
