// Every kernel on a few hundred voxels: small enough for Oclgrind, which scripts/check-kernels runs
// these under to find races and stray accesses.

#include "fdk_reference.h"
#include "itk_reference.h"
#include "measure_reference.h"
#include "support.h"

namespace voxcl::test {
namespace {

VOXCL_BOTH_STYLES(SmallKernels);

TEST_P(SmallKernels, Fdk) {
  struct Case {
    double roll;
    double voxel;
    FftEngine engine;
    PixelType type;
    std::size_t rows = 9;
  };
  // Upright, a row to a voxel upright and leaning, slanted, and with shadows too large for local
  // memory or a window.
  for (const Case& each : {Case{0, 1, FftEngine::kClFft, PixelType::kFloat32},
                           Case{0, 0.78, FftEngine::kClFft, PixelType::kFloat32, 23},
                           Case{3, 0.78, FftEngine::kClFft, PixelType::kFloat32, 23},
                           Case{100, 1, FftEngine::kVkFft, PixelType::kInt16},
                           Case{0, 12, FftEngine::kClFft, PixelType::kUInt8}}) {
    const Device device = Open({{"fdk_batch_views", 2}, {"fdk_group_z", 4}, {"fdk_run", 16}});
    const ScanGeometry geometry = CircularScan({300, 400, 10, 0, each.roll}, 3);
    const Image projections =
        RandomImage({Grid::Centred({19, each.rows, 3}, {1, 1, 1}), each.type}, 1);
    const Grid volume = Grid::Centred({17, 19, 5}, {each.voxel, each.voxel, each.voxel});
    FdkOptions options;
    options.fft = each.engine;
    options.half_fan = false;
    EXPECT_LT(RelativeRms(Values(Fdk(device, geometry, options).Run(projections, volume)),
                          ReferenceFdk(projections, geometry, volume)),
              1e-5);
  }
}

TEST_P(SmallKernels, FdkWithEveryCorrection) {
  const Device device = Open({{"fdk_group_z", 4}, {"fdk_run", 16}});
  const Grid detector = Grid::Centred({21, 5, 1}, {1, 1, 1});
  Image counts = FromValues({Grid::Centred({21, 5, 6}, {1, 1, 1}), PixelType::kUInt16},
                            std::vector<double>(630, 900));
  counts.Data<std::uint16_t>()[0] = counts.Data<std::uint16_t>()[629] = 0;
  FdkOptions options;
  options.correction.flat =
      std::make_shared<Image>(FromValues({detector}, std::vector<double>(105, 900)));
  options.correction.water_polynomial = {0, 2};
  options.hann_y = 0.8;
  options.pad = 0.3;
  options.mask_field_of_view = true;
  options.water = 0.02;
  for (const ScanGeometry& geometry :
       {CircularScan({300, 400, 0, 2, 0, 0, 0, 5}, 6), CircularScan({300, 400, 0, 0, 3}, 6, 235)}) {
    const Image volume =
        Fdk(device, geometry, options).Run(counts, Grid::Centred({17, 3, 3}, {2, 1, 1}));
    EXPECT_THAT(Values(volume), testing::Each(testing::DoubleNear(-1000, 0.01)));
  }
}

TEST_P(SmallKernels, DemonsAndWarp) {
  const Device device = Open({{"demons_slices", 2}});
  for (const std::size_t dimension : {2, 3}) {
    const Grid grid = ObliqueGrid({35, 18, dimension == 3 ? 3U : 1U}, dimension);
    const Image fixed = RandomImage({grid, kCommonTypes[dimension - 2]}, 1);
    const Image moving = RandomImage({grid, kCommonTypes[dimension]}, 2);
    const Image field = Demons(device, {2}).Run(fixed, moving);
    EXPECT_LT(Rms(Difference(Values(field), ItkDemons(fixed, moving, 2))), 1e-3);
    EXPECT_LT(RelativeRms(Values(Warp(device, moving, field)), ItkWarp(moving, field, 0)), 1e-4);
  }
}

TEST_P(SmallKernels, DemonsVariantsWithEverything) {
  const Device device = Open({{"demons_slices", 2}});
  const Image fixed = Waves({ObliqueGrid({18, 6, 4})}, 0);
  const Image moving = Waves(fixed.Format(), 1);
  for (const DemonsVariant variant : kVariants) {
    DemonsOptions options = OptionsOf(variant, 2);
    options.rms_stop = 1e-9;
    options.settings.update_sigma = {variant == DemonsVariant::kSymmetric ? 6.0 : 1.0, 1, 1};
    if (variant == DemonsVariant::kClassic)
      options.settings.gradient = DemonsGradient::kMappedMoving;
    if (variant == DemonsVariant::kDiffeomorphic) options.settings.max_step = 0;
    if (variant == DemonsVariant::kSymmetric) options.pyramid = HalvingPyramid({1, 1});
    EXPECT_LT(Rms(Difference(Values(Demons(device, options).Run(fixed, moving)),
                             ItkRegister(fixed, moving, options).field)),
              1e-3);
  }
}

// Equal images come to rest at once, which keeps the number of launches within Oclgrind's reach.
TEST_P(SmallKernels, Registration) {
  const Device device = Open({{"demons_group_x", 4}, {"demons_group_y", 4}});
  for (const auto& [grid, metric] :
       {std::pair{ObliqueGrid({8, 3, 2}), Metric::kLocalCorrelation},
        std::pair{ObliqueGrid({17, 3, 1}, 2), Metric::kMind},
        std::pair{ObliqueGrid({3, 3, 1}, 2), Metric::kSquaredDifference}}) {
    const Image image = RandomImage({grid}, 1);
    const auto [field, report] =
        Registration(device, {TransformKind::kDeformable, metric}).Run(image, image);
    EXPECT_LT(report.largest_displacement, 0.01);
    EXPECT_NEAR(report.similarity_after, report.similarity_before, 0.01);
  }
}

TEST_P(SmallKernels, HistogramMatching) {
  const Device device = Open();
  const Image image = RandomImage({{{9, 7, 5}}}, 1);
  const DeviceImage source(device, image);
  EXPECT_LT(LargestDifference(Values(MatchHistogram(source, source, {16, 3}, source).Download()),
                              Values(image)),
            1e-3);
}

TEST_P(SmallKernels, Statistics) {
  for (const std::size_t doubles : {0, 1}) {
    const Device device =
        Open({{"double_precision", doubles}, {"stats_team", 4}, {"stats_depth", 2}});
    for (const PixelType type :
         {doubles == 0 ? PixelType::kInt16 : PixelType::kFloat32, PixelType::kFloat64}) {
      const Image image = RandomImage({{{45, 4, 3}}, type}, 1);
      const Image mask = RandomMask(image.GetGrid(), PixelType::kUInt8, 2);
      const Selection selection{Region{{2, 1, 0}, {43, 3, 3}}, DeviceImage(device, mask)};
      const ImageStatistics statistics(device);
      ExpectSummary(statistics.Run(image), image);
      ExpectSummary(statistics.Run(image, selection), image, selection.region, &mask);
      ExpectHistogram(statistics.CountBins(image, {doubles == 0 ? 7U : 9000U}, selection), image,
                      selection.region, &mask);
    }
  }
}

TEST_P(SmallKernels, Median) {
  const Image image = RandomImage({{{35, 3, 3}}, PixelType::kInt16}, 1);
  for (const std::size_t network : {0, 27}) {
    const Device device = Open({{"median_network", network}});
    for (const Size3& radius : {Size3{1, 1, 1}, Size3{2, 1, 0}}) {
      EXPECT_EQ(Values(MedianFilter(device, radius).Run(image)), ItkMedian(image, radius));
    }
  }
}

TEST_P(SmallKernels, Centroids) {
  const Image frame = SpotFrame({{{23, 11, 1}}, PixelType::kUInt16}, {{4, 5}, {18, 6}}, 1.2);
  CentroidOptions options{5, 2, 0.9,
                          std::make_shared<Image>(SpotFrame(frame.Format(), {}, 1, 0, 1))};
  options.relative_threshold = 0.1;
  for (const std::vector<double>& window : {std::vector<double>{}, {1.5}}) {
    options.window = window;
    const std::vector<Spot> spots =
        Centroider(Open(), {{3, 4}, {19, 7}, {-50, 99}}, options).Run(frame);
    EXPECT_NEAR(spots[0].position[0], 4, 1e-3);
    EXPECT_NEAR(spots[1].position[1], 6, 1e-3);
    EXPECT_EQ(spots[2].status, SpotStatus::kOffImage);
  }
}

TEST_P(SmallKernels, FieldAlgebra) {
  const Device device = Open();
  for (const Grid& grid : {ObliqueGrid({17, 3, 3}), ObliqueGrid({17, 5, 1}, 2)}) {
    const DeviceImage field(device, SmoothField(grid, 0.5));
    EXPECT_LT(Rms(Values(ComposeFields(InvertField(field, grid), field).Download())), 0.002);
    const auto round_trip = [&](const DeviceImage& inverse) {
      return Rms(Values(ComposeFields(field, inverse).Download()));
    };
    EXPECT_LT(round_trip(InvertField(field, grid, {})), round_trip(InvertField(field, grid)));
    EXPECT_THAT(Values(JacobianDeterminant(field).Download()),
                testing::Each(testing::DoubleNear(1, 0.1)));
  }
}

TEST_P(SmallKernels, CubicAndWideTypes) {
  for (const std::size_t double_precision : {0, 1}) {
    const Device device = Open({{"double_precision", double_precision}});
    for (const Interpolation interpolation : kInterpolations) {
      const Image image = RandomImage({ObliqueGrid({19, 3, 3}), PixelType::kFloat64}, 1);
      const RotationOptions options{{10, 20, 30}, interpolation};
      EXPECT_LT(LargestDifference(Values(Rotation(device, options).Run(image)),
                                  ItkRotate(image, options)),
                0.01);
    }
  }
}

TEST_P(SmallKernels, Rotation) {
  const Device device = Open();
  for (const PixelType type : kCommonTypes) {
    for (const Interpolation interpolation : {Interpolation::kLinear, Interpolation::kNearest}) {
      const Image image = RandomImage({ObliqueGrid({19, 7, 5}), type}, 1);
      const RotationOptions options{{10, 20, 30}, interpolation};
      EXPECT_LT(LargestDifference(Values(Rotation(device, options).Run(image)),
                                  ItkRotate(image, options)),
                0.52);
    }
  }
}

}  // namespace
}  // namespace voxcl::test
