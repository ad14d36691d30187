#include <cmath>
#include <limits>

#include "support.h"

namespace voxcl::test {
namespace {

constexpr Grid kViews{{37, 11, 3}};
constexpr Grid kView{{37, 11, 1}};
constexpr double kInfinity = std::numeric_limits<double>::infinity();

std::vector<double> Spread(const Grid& grid, unsigned seed, double centre, double reach) {
  std::vector<double> values = Values(RandomImage({grid}, seed));
  for (double& value : values) value = std::round(centre + reach * value / 1000);
  return values;
}

std::shared_ptr<const Image> Map(const std::vector<double>& values) {
  return std::make_shared<Image>(FromValues({kView}, values));
}

std::size_t Repairs(const Device& device, const Image& views, const Correction& correction) {
  const ImageFormat detector{Grid::Centred(kViews.size, {1, 1, 1}), views.Format().type};
  FdkStream stream(Fdk(device, CircularScan({100, 200}, 3), {correction}), detector,
                   DeviceImage(device, ImageFormat{}));
  stream.Add(views);
  return stream.RepairedPixels();
}

VOXCL_BOTH_STYLES(CorrectionTest);

TEST_P(CorrectionTest, FlatDarkLogarithmAndPolynomial) {
  const Device device = Open();
  const std::vector<double> counts = Spread(kViews, 1, 9000, 8000);
  const std::vector<double> flat = Spread(kView, 2, 20000, 3000);
  const std::vector<double> dark = Spread(kView, 3, 200, 50);
  std::vector<double> mapped;
  std::vector<double> levelled;
  for (std::size_t at = 0; at < counts.size(); ++at) {
    const std::size_t pixel = at % flat.size();
    mapped.push_back(std::log((flat[pixel] - dark[pixel]) / (counts[at] - dark[pixel])));
    const double q = std::log((30000 - 100) / (counts[at] - 100));
    levelled.push_back(0.1 + 2 * q - 0.3 * q * q);
  }
  for (const PixelType type : {PixelType::kUInt16, PixelType::kInt16, PixelType::kFloat32}) {
    const Image views = FromValues({kViews, type}, counts);
    EXPECT_LT(LargestDifference(
                  Values(ToLineIntegrals(device, views, {{}, 0, Map(flat), Map(dark)})), mapped),
              1e-6);
    EXPECT_LT(LargestDifference(
                  Values(ToLineIntegrals(device, views, {30000, 100, {}, {}, {}, {0.1, 2, -0.3}})),
                  levelled),
              2e-6);
  }
}

TEST_P(CorrectionTest, RepairsIsolatedPixelsAndClampsStarvedRegions) {
  const Device device = Open();
  std::vector<double> counts(kViews.VoxelCount(), 5000);
  std::vector<double> expected(counts.size(), std::log(4.0));
  counts[0] = counts[200] = counts.back() = 0;
  counts[300] = 65535;
  // The second view is starved from edge to edge in its last five rows.
  for (std::size_t at = 17 * kView.size[0]; at < 22 * kView.size[0]; ++at) {
    counts[at] = 0;
    expected[at] = std::log(20000);
  }
  const Image views = FromValues({kViews, PixelType::kUInt16}, counts);
  EXPECT_LT(LargestDifference(Values(ToLineIntegrals(device, views, {20000})), expected), 1e-5);
  EXPECT_EQ(Repairs(device, views, {20000}), 4);

  std::vector<double> flat(kView.VoxelCount(), 20000);
  flat[100] = 0;
  EXPECT_LT(LargestDifference(Values(ToLineIntegrals(device, views, {{}, 0, Map(flat)})), expected),
            1e-5);
  EXPECT_EQ(Repairs(device, views, {{}, 0, Map(flat)}), 7);
}

TEST_P(CorrectionTest, LeavesOpaqueCornersAndSaturatedAirAlone) {
  std::vector<double> counts;
  for (const auto& [x, y, z] : Points(kViews)) {
    const bool in_block = y >= 3 && y <= 7 && x >= 5 && x <= 15;
    counts.push_back(in_block && x != 10 ? 2 : 65535);
  }
  EXPECT_EQ(Repairs(Open(), FromValues({kViews, PixelType::kUInt16}, counts), {65535}), 0);
}

TEST_P(CorrectionTest, NothingThatIsNotFiniteGetsThrough) {
  const Device device = Open();
  std::vector<double> values(kViews.VoxelCount(), 2);
  values[36] = std::nan("");
  values[500] = kInfinity;
  values[501] = -kInfinity;
  EXPECT_THAT(Values(ToLineIntegrals(device, FromValues({kViews}, values), {})),
              testing::Each(2.0));
  EXPECT_EQ(Repairs(device, FromValues({kViews}, values), {}), 3);
  for (const double bad : {std::nan(""), kInfinity}) {
    const Image views = FromValues({kViews}, std::vector<double>(values.size(), bad));
    EXPECT_TRUE(std::isfinite(Rms(Values(ToLineIntegrals(device, views, {})))));
    EXPECT_TRUE(std::isfinite(Rms(Values(ToLineIntegrals(device, views, {1})))));
  }
}

TEST(CorrectionRefusals, NameTheCause) {
  const Device device;
  const Image counts = RandomImage({kViews, PixelType::kUInt16}, 1);
  EXPECT_REFUSED(ToLineIntegrals(device, counts, {}), InvalidArgument, "usually counts");
  EXPECT_REFUSED(ToLineIntegrals(device, counts, {100, 200}), InvalidArgument, "more than dark");
  EXPECT_REFUSED(ToLineIntegrals(device, counts,
                                 {{}, 0, std::make_shared<Image>(RandomImage({{{3, 3, 1}}}, 1))}),
                 InvalidArgument, "the flat field has size");
}

TEST(IntensitySurvey, TellsCountsFromLineIntegralsAndFindsAir) {
  const Image exact = Project(SheppLogan(100), CircularScan({1000, 1500}, 3),
                              Grid::Centred({81, 71, 1}, {4.5, 4.5, 1}));
  EXPECT_FALSE(LooksLikeCounts(exact));
  for (const double air : {1.0, 41000.0}) {
    std::vector<double> counts = Values(exact);
    const std::vector<double> noise = Values(RandomImage(exact.Format(), 1));
    for (std::size_t at = 0; at < counts.size(); ++at)
      counts[at] = air * std::exp(-counts[at] / 20 + noise[at] / 50000);
    counts[7] = 1.5 * air;
    EXPECT_TRUE(LooksLikeCounts(FromValues(exact.Format(), counts)));
    EXPECT_NEAR(EstimateI0(FromValues(exact.Format(), counts)) / air, 1, 0.002);
  }
}

}  // namespace
}  // namespace voxcl::test
