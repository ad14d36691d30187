// Kinds of scan that need care, each against the exact phantom.

#include <algorithm>
#include <cmath>
#include <random>

#include "support.h"

namespace voxcl::test {
namespace {

constexpr double kTolerance = 0.015;

/// An off-centre body with a denser part, and the voxels well inside both.
struct Subject {
  double scale = 1;
  Grid detector = Grid::Centred({201, 45, 1}, {2, 2, 1});
  Size3 size{45, 3, 45};

  [[nodiscard]] Phantom Body(double grow = 0) const {
    const auto part = [&](double density, const Vector3& centre, const Vector3& axes) {
      return Ellipsoid{
          density,
          {centre[0] * scale, centre[1] * scale, centre[2] * scale},
          {(axes[0] + grow) * scale, (axes[1] + grow) * scale, (axes[2] + grow) * scale},
          25};
    };
    return {part(1, {12, 2, -8}, {48, 26, 38}), part(0.3, {25, 0, -2}, {16, 18, 14})};
  }

  [[nodiscard]] Grid Volume() const {
    return Grid::Centred(size, {3 * scale, 3 * scale, 3 * scale});
  }

  [[nodiscard]] double ErrorOf(const Image& volume) const {
    const std::vector<double> values = Values(volume);
    const std::vector<double> shrunk = Values(Draw(Body(-6), Volume()));
    const std::vector<double> grown = Values(Draw(Body(6), Volume()));
    std::vector<double> errors;
    for (std::size_t voxel = 0; voxel < values.size(); ++voxel) {
      if (shrunk[voxel] > 0 && shrunk[voxel] == grown[voxel])
        errors.push_back(values[voxel] / shrunk[voxel] - 1);
    }
    EXPECT_GT(errors.size(), 100);
    return Rms(errors);
  }

  [[nodiscard]] double Error(const Device& device, const ScanGeometry& geometry,
                             const FdkOptions& options = {}) const {
    return ErrorOf(
        Fdk(device, geometry, options).Run(Project(Body(), geometry, detector), Volume()));
  }
};

ScanKind KindOf(const Device& device, const ScanGeometry& geometry) {
  const DeviceImage volume(device, ImageFormat{});
  return FdkStream(Fdk(device, geometry), {Subject().detector}, volume).Kind();
}

VOXCL_BOTH_STYLES(ScanKinds);

TEST_P(ScanKinds, ShortScansInBothDirectionsFromAnyStart) {
  const Device device = Open();
  for (const double arc : {200.0, -200.0, 290.0}) {
    for (const double start : {0.0, 77.0, 300.0}) {
      EXPECT_LT(Subject().Error(device, CircularScan({1000, 1500, start}, 200, arc)), kTolerance)
          << arc << " " << start;
    }
  }
}

TEST_P(ScanKinds, ShortScansWithOffsetsAndRoll) {
  const Device device = Open();
  for (const ViewGeometry& first : std::vector<ViewGeometry>{{1000, 1500, 10, 0, 0, 0, 0, 0.7},
                                                             {1000, 1500, 10, 0, 0, 60, 0, 60},
                                                             {1000, 1500, 10, 0, 0, -60, 0, -60},
                                                             {-1000, -1500, 10},
                                                             {1000, 1500, 10, 0, 180},
                                                             {300, 450, 10}}) {
    const ScanGeometry geometry = CircularScan(first, 230, 230);
    EXPECT_LT(Subject().Error(device, geometry), kTolerance)
        << testing::PrintToString(first.Matrix());
    EXPECT_FALSE(KindOf(device, geometry).half_fan);
  }
}

TEST_P(ScanKinds, HalfFansToEitherSide) {
  const Device device = Open();
  const Subject narrow{1, Grid::Centred({121, 61, 1}, {1, 2, 1})};
  for (const double shift : {48.0, -48.0}) {
    for (const ViewGeometry& first : std::vector<ViewGeometry>{{1000, 1500, 0, 0, 0, 0, 0, shift},
                                                               {-1000, -1500, 0, 0, 0, 0, 0, shift},
                                                               {1000, 1500, 0, 0, 3, 0, 0, shift},
                                                               {0, 0, 0, 0, 0, 0, 0, shift}}) {
      EXPECT_LT(narrow.Error(device, CircularScan(first, 360)), kTolerance)
          << testing::PrintToString(first.Matrix());
    }
  }
}

TEST_P(ScanKinds, IrregularCircles) {
  const Device device = Open();
  std::mt19937 random(1);
  ScanGeometry jittered = CircularScan({1000, 1500}, 120);
  for (ViewGeometry& view : jittered)
    view.gantry_angle += std::uniform_real_distribution<>(-1.4, 1.4)(random);
  ScanGeometry shuffled = CircularScan({1000, 1500}, 200, 205);
  std::shuffle(shuffled.begin(), shuffled.end(), random);
  const std::map<std::string, ScanGeometry> scans{
      {"jittered", jittered},
      {"shuffled", shuffled},
      {"0 and 360", CircularScan({1000, 1500}, 181, 362)},
      {"1.6 turns", CircularScan({1000, 1500}, 300, 577)},
      {"negative", CircularScan({-1000, -1500}, 180)},
      {"source offset", CircularScan({1000, 1500, 0, 2, 0, 30, 4, 45, 3}, 180)}};
  for (const auto& [name, geometry] : scans)
    EXPECT_LT(Subject().Error(device, geometry), kTolerance) << name;
  EXPECT_FALSE(KindOf(device, jittered).short_scan);
  EXPECT_FALSE(KindOf(device, CircularScan({1000, 1500}, 16)).short_scan);
  EXPECT_TRUE(KindOf(device, shuffled).short_scan);
}

TEST_P(ScanKinds, RolledDetectors) {
  const Subject square{1, Grid::Centred({125, 131, 1}, {2, 2, 1})};
  for (const double roll : {10.0, 90.0}) {
    EXPECT_LT(square.Error(Open(), CircularScan({1000, 1500, 0, 0, roll}, 180)), kTolerance)
        << roll;
    EXPECT_LT(square.Error(Open(), CircularScan({1000, 1500, 0, 0, roll}, 180, 200)), kTolerance)
        << roll;
  }
}

TEST_P(ScanKinds, ParallelAndFanBeams) {
  const Device device = Open();
  for (const double arc : {180.0, 215.0, 360.0, -180.0}) {
    EXPECT_LT(Subject().Error(device, CircularScan({0, 0, 33, 0, 0, 0, 0, 3}, 180, arc)),
              kTolerance)
        << arc;
  }
  const Subject fan{1, Grid::Centred({201, 1, 1}, {2, 2, 1}), {45, 1, 45}};
  EXPECT_LT(fan.Error(device, CircularScan({400, 700}, 180)), kTolerance);
}

TEST_P(ScanKinds, ExtremeSizes) {
  const Device device = Open();
  const Subject micro{0.001, Grid::Centred({201, 45, 1}, {0.13, 0.13, 1})};
  EXPECT_LT(micro.Error(device, CircularScan({5, 497}, 180)), kTolerance);
  const Subject wide{1, Grid::Centred({4099, 1, 1}, {0.06, 1, 1}), {45, 1, 45}};
  EXPECT_LT(wide.Error(device, CircularScan({1000, 1500}, 1500)), kTolerance);
  const Subject thin{1, Grid::Centred({201, 1, 1}, {2, 2, 1}), {45, 1, 45}};
  EXPECT_LT(thin.Error(device, CircularScan({1000, 1500}, 4201)), kTolerance);
}

TEST_P(ScanKinds, ALimitedAngleGoesOnWhenAsked) {
  FdkOptions options;
  options.limited_angle = true;
  EXPECT_THAT(Subject().Error(Open(), CircularScan({1000, 1500}, 150, 150), options),
              testing::DoubleNear(0.2, 0.15));
}

TEST_P(ScanKinds, PaddingMendsATruncatedObject) {
  const Device device = Open();
  const ScanGeometry geometry = CircularScan({1000, 1500}, 180);
  const Image views =
      Project({{1, {0, 0, 0}, {100, 500, 100}}}, geometry, Grid::Centred({131, 5, 1}, {2, 2, 1}));
  const auto error = [&](double pad) {
    FdkOptions options;
    options.pad = pad;
    const std::vector<double> row =
        Values(Fdk(device, geometry, options).Run(views, Grid::Centred({17, 1, 1}, {10, 1, 1})));
    return LargestDifference(row, std::vector<double>(row.size(), 1));
  };
  EXPECT_GT(error(0), 0.25);
  EXPECT_LT(error(0.2), 0.1);
}

TEST_P(ScanKinds, TheMaskAndHounsfieldUnits) {
  const Device device = Open();
  const Grid row = Grid::Centred({301, 1, 1}, {1, 1, 1});
  FdkOptions options;
  options.mask_field_of_view = true;
  options.water = 0.5;
  for (const double shift : {0.0, 60.0}) {
    const ScanGeometry geometry = CircularScan({1000, 1500, 0, 0, 0, 0, 0, shift}, 180);
    const Image views =
        Project({{1, {0, 0, 0}, {50, 50, 50}}}, geometry, Grid::Centred({101, 5, 1}, {2, 2, 1}));
    const std::vector<double> values = Values(Fdk(device, geometry, options).Run(views, row));
    EXPECT_NEAR(values[150], 1000, 10);
    const double radius = 1000 * std::sin(std::atan((100 + shift) / 1500));
    EXPECT_NEAR(301 - std::ranges::count(values, -1000), 2 * radius, 2);
  }
}

TEST(FindCentre, RecoversTheOffsetOfEveryKindOfScan) {
  const Subject subject{1, Grid::Centred({151, 141, 1}, {2, 2, 1})};
  const std::vector<std::pair<ScanGeometry, double>> scans{
      {CircularScan({1000, 1500}, 180), 7.3},
      {CircularScan({1000, 1500, 0, 0, 270}, 180, -360), -11.1},
      {CircularScan({1000, 1500}, 180), 110.4},
      {CircularScan({600, 900, 40}, 220, 220), -4.6},
      {CircularScan({0, 0}, 360, 180), 5.5}};
  for (const auto& [nominal, offset] : scans) {
    ScanSurvey survey(nominal, subject.detector);
    survey.Add(Project(subject.Body(), ShiftedAcrossAxis(nominal, offset), subject.detector));
    EXPECT_NEAR(survey.FindCentre(), offset, 0.4);
  }
  ScanSurvey noise(scans[0].first, subject.detector);
  noise.Add(RandomImage({{{151, 141, 180}}}, 1));
  EXPECT_REFUSED(noise.FindCentre(), InvalidArgument, "opposite rays");
}

}  // namespace
}  // namespace voxcl::test
