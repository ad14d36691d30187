// The variants and their settings, the pyramid, masks, histogram matching and the observer.

#include <cmath>
#include <limits>

#include "itk_reference.h"
#include "support.h"

namespace voxcl::test {
namespace {

// In mm, a tenth of what is promised.
constexpr double kTolerance = 1e-3;

using Edit = std::function<void(DemonsSettings&)>;

Grid OddGrid(std::size_t dimension) {
  return ObliqueGrid({37, 22, dimension == 3 ? 13U : 1U}, dimension);
}

void ExpectLikeItk(const Device& device, const Grid& grid, DemonsOptions options,
                   const std::optional<ImageView>& initial = {}) {
  const Image fixed = Waves({grid}, 0);
  const Image moving = Waves({grid, PixelType::kUInt8}, 1.5);
  const ItkRegistration expected = ItkRegister(fixed, moving, options, initial);
  if (initial) options.initial_field.emplace(device, *initial);
  EXPECT_GT(Rms(expected.field), 0.2);
  EXPECT_LT(Rms(Difference(Values(Demons(device, options).Run(fixed, moving)), expected.field)),
            kTolerance);
}

VOXCL_BOTH_STYLES(DemonsVariants);

TEST_P(DemonsVariants, MatchItkWithTheirDefaultsAndAnInitialField) {
  const Device device = Open();
  for (const DemonsVariant variant : kVariants) {
    for (const std::size_t dimension : {2, 3}) {
      SCOPED_TRACE(testing::Message() << static_cast<int>(variant) << " " << dimension << "D");
      ExpectLikeItk(device, OddGrid(dimension), OptionsOf(variant));
      ExpectLikeItk(device, OddGrid(dimension), OptionsOf(variant),
                    SmoothField(OddGrid(dimension), 2));
    }
  }
}

TEST_P(DemonsVariants, MatchItkWithEverySmoothing) {
  const Device device = Open();
  const std::vector<Edit> edits{
      [](DemonsSettings& s) { s.update_sigma = {1, 1, 1}; },
      [](DemonsSettings& s) { s.field_sigma = {}, s.update_sigma = {1, 1, 1}; },
      [](DemonsSettings& s) { s.field_sigma = {0.5, 3, 0}; },
      [](DemonsSettings& s) { s.field_sigma = s.update_sigma = {4, 4, 4}, s.kernel_error = 0.01; },
      [](DemonsSettings& s) { s.field_sigma = {3, 3, 3}, s.kernel_radius = 2; },
      [](DemonsSettings& s) { s.intensity_threshold = 4.5; }};
  for (const DemonsVariant variant : kVariants) {
    for (std::size_t edit = 0; edit < edits.size(); ++edit) {
      SCOPED_TRACE(testing::Message() << static_cast<int>(variant) << " edit " << edit);
      DemonsOptions options = OptionsOf(variant);
      edits[edit](options.settings);
      ExpectLikeItk(device, OddGrid(3 - edit % 2), options);
    }
  }
}

TEST_P(DemonsVariants, MatchItkWithEveryGradientAndStep) {
  const Device device = Open();
  for (const DemonsGradient gradient :
       {DemonsGradient::kFixed, DemonsGradient::kWarpedMoving, DemonsGradient::kMappedMoving}) {
    for (const DemonsVariant variant : kVariants) {
      if (variant == DemonsVariant::kClassic && gradient != DemonsGradient::kMappedMoving) continue;
      SCOPED_TRACE(testing::Message()
                   << static_cast<int>(variant) << " " << static_cast<int>(gradient));
      DemonsOptions options = OptionsOf(variant);
      options.settings.gradient = gradient;
      ExpectLikeItk(device, OddGrid(variant == DemonsVariant::kSymmetric ? 2 : 3), options);
    }
  }
  for (const double step : {0.0, 0.2, 2.0}) {
    for (const bool first_order : {false, true}) {
      SCOPED_TRACE(testing::Message() << "step " << step << " first order " << first_order);
      DemonsOptions options = OptionsOf(DemonsVariant::kDiffeomorphic);
      options.settings.max_step = step;
      options.settings.first_order = first_order;
      ExpectLikeItk(device, OddGrid(3), options);
    }
  }
}

TEST_P(DemonsVariants, ReportItksStatisticsAndStopWhereItDoes) {
  const Device device = Open({{"sweep_rows", 1}});
  const Image fixed = Waves({ObliqueGrid({67, 45, 23})}, 0);
  const Image moving = Waves(fixed.Format(), 1.5);
  for (const DemonsVariant variant : kVariants) {
    DemonsOptions options = OptionsOf(variant, 30);
    options.rms_stop = 0.15;
    const ItkRegistration expected = ItkRegister(fixed, moving, options);
    std::size_t reports = 0;
    options.observer = [&](const DemonsIteration& report) {
      const DemonsStatistics& wanted = expected.iterations.at(reports++);
      EXPECT_EQ(report.iteration, reports);
      EXPECT_NEAR(report.statistics.metric, wanted.metric, 1e-3 * wanted.metric);
      EXPECT_NEAR(report.statistics.rms_change, wanted.rms_change, 1e-3 * wanted.rms_change);
      return true;
    };
    EXPECT_LT(Rms(Difference(Values(Demons(device, options).Run(fixed, moving)), expected.field)),
              kTolerance);
    EXPECT_EQ(reports, expected.iterations.size());
    EXPECT_THAT(reports, testing::AllOf(testing::Gt(1U), testing::Lt(30U)));
  }
}

// ITK gets the same voxels in the fixed image's order.
TEST_P(DemonsVariants, TakeAMovingImageOnAnotherGrid) {
  const Device device = Open();
  const Grid grid = OddGrid(3);
  Grid turned{
      {13, 37, 22}, {grid.spacing[2], grid.spacing[0], grid.spacing[1]}, grid.PointAt({0, 0, 12})};
  for (std::size_t row = 0; row < 9; row += 3) {
    turned.direction[row] = -grid.direction[row + 2];
    std::copy_n(&grid.direction[row], 2, &turned.direction[row + 1]);
  }
  const Image fixed = Waves({grid}, 0);
  for (const DemonsVariant variant : kVariants) {
    const Image field = Demons(device, OptionsOf(variant)).Run(fixed, Waves({turned}, 1.5));
    EXPECT_LT(Rms(Difference(Values(field),
                             ItkRegister(fixed, Waves({grid}, 1.5), OptionsOf(variant)).field)),
              kTolerance);
  }
}

TEST_P(DemonsVariants, NoPixelValueMeansOutside) {
  const Device device = Open();
  const Grid grid{{9, 1, 1}};
  const std::vector<double> fixed{0, 0, 0, 100, 200, 255, 255, 255, 255};
  const std::vector<double> moving{0, 0, 100, 255, 255, 255, 255, 255, 255};
  const Demons demons(device, OptionsOf(DemonsVariant::kSymmetric));
  const Image field = demons.Run(FromValues({grid}, fixed), FromValues({grid}, moving));
  EXPECT_LT(Values(field)[std::size_t{3} * 3], -0.5);
  EXPECT_TRUE(SameBits(field, demons.Run(FromValues({grid, PixelType::kUInt8}, fixed),
                                         FromValues({grid, PixelType::kUInt8}, moving))));
}

VOXCL_BOTH_STYLES(DemonsPyramid);

TEST_P(DemonsPyramid, MatchesItkWhereSizesDivide) {
  const Device device = Open();
  for (const DemonsVariant variant : kVariants) {
    for (const Grid& grid : {ObliqueGrid({36, 28, 20}), ObliqueGrid({44, 36, 1}, 2)}) {
      DemonsOptions options = OptionsOf(variant);
      options.pyramid = HalvingPyramid({5, 4, 3});
      ExpectLikeItk(device, grid, options);
    }
  }
}

TEST_P(DemonsPyramid, ZeroesNoSliceWhereTheyDoNot) {
  const Device device = Open();
  for (const Size3& size : {Size3{23, 19, 15}, Size3{23, 19, 3}, Size3{23, 1, 2}}) {
    const Image image = Waves({ObliqueGrid(size)}, 0);
    DemonsOptions options;
    options.pyramid = HalvingPyramid({0, 0, 0});
    options.initial_field.emplace(
        device, FieldFrom({{2, 2, 2}}, [](const Vector3&) { return Vector3{3, 3, 3}; }));
    EXPECT_THAT(Values(Demons(device, options).Run(image, image)),
                testing::Each(testing::DoubleNear(3, 1e-5)));
  }
}

TEST_P(DemonsPyramid, AnObserverCanEndTheRunOnAnyLevel) {
  const Device device = Open();
  const Image fixed = Waves({OddGrid(3)}, 0);
  const Image moving = Waves(fixed.Format(), 2);
  DemonsOptions stopped;
  stopped.pyramid = HalvingPyramid({4, 9, 9});
  stopped.observer = [](const DemonsIteration& at) { return at.level < 1 || at.iteration < 2; };
  DemonsOptions shorter;
  shorter.pyramid = {{{4, 4, 4}, 4}, {{2, 2, 2}, 2}};
  const Image field = Demons(device, stopped).Run(fixed, moving);
  EXPECT_EQ(field.GetGrid().size, fixed.GetGrid().size);
  EXPECT_LT(LargestDifference(Values(field), Values(Demons(device, shorter).Run(fixed, moving))),
            1e-5);
}

VOXCL_BOTH_STYLES(DemonsMasks);

/// `image`, with `value` in the rows from 12 on.
Image Overwritten(const Image& image, double value) {
  std::vector<double> values = Values(image);
  const Size3& size = image.GetGrid().size;
  for (std::size_t at = 0; at < values.size(); ++at) {
    if (at / size[0] % size[1] >= 12) values[at] = value;
  }
  return FromValues(image.Format(), values);
}

TEST_P(DemonsMasks, WhatIsMaskedOutPlaysNoPart) {
  const Device device = Open();
  const Grid grid = OddGrid(3);
  const Image fixed = Waves({grid}, 0);
  const Image moving = Waves({grid}, 1.5);
  const DeviceImage mask(device,
                         Overwritten(FromValues({grid, PixelType::kUInt32},
                                                std::vector<double>(grid.VoxelCount(), 1U << 31U)),
                                     0));
  for (const DemonsVariant variant : kVariants) {
    DemonsOptions options = OptionsOf(variant);
    options.match_histograms.emplace();
    options.fixed_mask = options.moving_mask = mask;
    const Demons demons(device, options);
    const Image field = demons.Run(fixed, moving);
    EXPECT_GT(Rms(Values(field)), 0.2);
    EXPECT_TRUE(SameBits(field, demons.Run(Overwritten(fixed, -2048), Overwritten(moving, 3000))));
  }
}

TEST_P(DemonsMasks, AMaskOnASmallerGridIsACrop) {
  const Device device = Open();
  const Image fixed = Waves({OddGrid(3)}, 0);
  const Image moving = Waves(fixed.Format(), 1.5);
  const ImageView crop = ImageView(fixed).Slices(0, 6);
  DemonsOptions options{3};
  options.settings.field_sigma = {};
  const std::vector<double> cropped = Values(Demons(device, options).Run(crop, moving));
  options.fixed_mask.emplace(device, crop);
  std::vector<double> masked = Values(Demons(device, options).Run(fixed, moving));
  EXPECT_THAT(std::vector(masked.begin() + cropped.size(), masked.end()), testing::Each(0.0));
  masked.resize(cropped.size());
  EXPECT_EQ(masked, cropped);
}

VOXCL_BOTH_STYLES(Histograms);

TEST_P(Histograms, MatchAsInItk) {
  const Device device = Open();
  const Image source = Waves({ObliqueGrid({71, 53, 29})}, 0);
  const Image reference = RandomImage({{{33, 21, 15}}, PixelType::kInt16}, 1);
  for (const HistogramMatching& options :
       {HistogramMatching{}, {256, 1, true}, {50, 10, false}, {1, 0, true}}) {
    const Image matched =
        MatchHistogram(DeviceImage(device, source), DeviceImage(device, reference), options)
            .Download();
    EXPECT_LT(RelativeRms(Values(matched), ItkMatchHistogram(source, reference, options)), 1e-4)
        << options.bins;
  }
}

TEST(DemonsOptionRefusals, NameTheCause) {
  const Device device;
  const Image image = Waves({OddGrid(3)}, 0);
  const auto run = [&](const std::function<void(DemonsOptions&)>& edit) {
    DemonsOptions options;
    edit(options);
    return Demons(device, options).Run(image, image);
  };
  const DeviceImage zeros(device, FromValues({{{1, 1, 1}}}, {0}));
  const DeviceImage not_finite(device,
                               SmoothField(OddGrid(3), std::numeric_limits<double>::infinity()));
  EXPECT_REFUSED(run([](auto& o) { o.settings.field_sigma[1] = -1; }), InvalidArgument, "sigma");
  EXPECT_REFUSED(run([](auto& o) { o.settings.kernel_error = 1; }), InvalidArgument, "error");
  EXPECT_REFUSED(run([](auto& o) { o.settings.max_step = 2; }), InvalidArgument, "classic");
  EXPECT_REFUSED(run([](auto& o) { o.settings.gradient = DemonsGradient::kSymmetric; }),
                 InvalidArgument, "classic");
  EXPECT_REFUSED(run([](auto& o) { o.pyramid = {{{2, 0, 2}}}; }), InvalidArgument, "shrink");
  EXPECT_REFUSED(run([&](auto& o) { o.fixed_mask = zeros; }), InvalidArgument,
                 "the fixed mask is 0");
  EXPECT_REFUSED(run([&](auto& o) { o.initial_field = zeros; }), InvalidArgument, "1 components");
  EXPECT_REFUSED(run([&](auto& o) { o.initial_field = not_finite; }), InvalidArgument,
                 "not finite");
  EXPECT_REFUSED(MatchHistogram(zeros, zeros), InvalidArgument, "constant");
}

}  // namespace
}  // namespace voxcl::test
