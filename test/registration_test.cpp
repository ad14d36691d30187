// Registration of a made-up body, whose true motion is known exactly.

#include <cmath>
#include <random>

#include "registration_pair.h"

namespace voxcl::test {
namespace {

using Eigen::Vector3d;

VOXCL_BOTH_STYLES(RegistrationOnBoth);

TEST_P(RegistrationOnBoth, RecoversATurnAShiftAndABendWithEachMetric) {
  const Device device = Open();
  const PointMap truth = [](const Vector3d& p) { return Pose(12, {6, -5, 4}) * Bend(4)(p); };
  const Image fixed = Scene({FixedGrid(), PixelType::kInt16}, truth);
  const Image moving = Scene({MovingGrid(), PixelType::kUInt8});
  for (const Metric metric : kMetrics) {
    const auto [field, report] =
        Registration(device, {TransformKind::kDeformable, metric}).Run(fixed, moving);
    EXPECT_LT(MeanError(field, truth), 0.25 * kVoxel) << static_cast<int>(metric);
    EXPECT_EQ(report.folded_share, 0);
    if (metric == Metric::kSquaredDifference) {
      EXPECT_LT(report.similarity_after, report.similarity_before / 100);
    } else {
      EXPECT_LT(report.similarity_before, 0.5);
      EXPECT_GT(report.similarity_after, 0.75);
    }
  }
}

TEST_P(RegistrationOnBoth, WorksInTwoDimensions) {
  const PointMap truth = [](const Vector3d& p) { return Pose(-25, {7, 3, 0}, 2) * Bend(3, 2)(p); };
  const Device device = Open();
  for (const Metric metric : kMetrics) {
    const Image field = Registration(device, {TransformKind::kDeformable, metric})
                            .Run(Scene({FixedGrid(2)}, truth), Plain(2))
                            .field;
    EXPECT_LT(MeanError(field, truth), 0.25 * kVoxel) << static_cast<int>(metric);
  }
}

TEST_P(RegistrationOnBoth, GivesTheSameBitsOnEveryRunAndThroughEveryInterface) {
  const Device device = Open();
  const Image fixed = Scene({FixedGrid(2)}, Bend(3, 2));
  const Image moving = Plain(2);
  const Registration registration(device);
  const auto first = registration.Run(fixed, moving);
  const auto padded = registration.Run(PaddedImage(fixed).ConstView(), moving);
  const auto resident = registration.Run(DeviceImage(device, fixed), DeviceImage(device, moving));
  EXPECT_TRUE(SameBits(first.field, padded.field));
  EXPECT_TRUE(SameBits(first.field, resident.field.Download()));
  EXPECT_EQ(first.report.similarity_after, resident.report.similarity_after);
}

TEST(Registration, FindsRandomRigidAndAffineMaps) {
  std::mt19937 random(5);
  std::uniform_real_distribution<double> unit(-1, 1);
  const Image moving = Plain();
  for (int trial = 0; trial < 6; ++trial) {
    const bool rigid = trial % 2 == 0;
    const auto next = [&] { return unit(random); };
    Eigen::Affine3d truth = Pose(25 * next(), 20 * Vector3d::NullaryExpr(next));
    if (!rigid) truth.linear() += 0.1 * Eigen::Matrix3d::NullaryExpr(next);
    const auto [field, report] = Register(Scene({FixedGrid()}, truth), moving,
                                          {rigid ? TransformKind::kRigid : TransformKind::kAffine});
    EXPECT_LT(MeanError(field, truth), 0.03 * kVoxel) << trial;
    const Eigen::Affine3d found = ToEigen(report.linear);
    EXPECT_LT(MeanError(field, found), 1e-4);
    EXPECT_EQ(found.linear().isUnitary(1e-9), rigid);
  }
}

TEST(Registration, LeavesEqualImagesAlone) {
  const Image image = Scene({FixedGrid()});
  for (const Metric metric : kMetrics) {
    const auto [field, report] = Register(image, image, {TransformKind::kDeformable, metric});
    EXPECT_LT(report.largest_displacement, 0.02 * kVoxel) << static_cast<int>(metric);
    EXPECT_NEAR(report.similarity_after, metric == Metric::kSquaredDifference ? 0 : 1, 0.01);
    EXPECT_EQ(report.overlap, 1);
  }
}

TEST(Registration, IgnoresIntensityScaleShadingAndHotVoxels) {
  const Image fixed = Scene({FixedGrid()}, Bend(4));
  const double plain = MeanError(Register(fixed, Plain()).field, Bend(4));
  Image shaded = Edited(Plain(), [](double value, const Vector3d& p) {
    return 1e-6 * (value * (1 + 0.3 * std::sin(p.x() / 40 + p.z() / 60)) - 500);
  });
  shaded.Data<float>()[5000] = 1e30F;
  shaded.Data<float>()[90000] = std::numeric_limits<float>::infinity();
  EXPECT_LT(MeanError(Register(fixed, shaded).field, Bend(4)), 1.1 * plain);
}

TEST(Registration, DoesNotDependOnTheUnitOfLength) {
  const Image fixed = Scene({FixedGrid(2)}, Bend(3, 2));
  const Image moving = Plain(2);
  const auto in_unit = [](ImageView image, double unit) {
    for (double& length : image.format.grid.spacing) length /= unit;
    for (double& length : image.format.grid.origin) length /= unit;
    return image;
  };
  const std::vector<double> expected = Values(Register(fixed, moving).field);
  for (const double unit : {1024.0, 1 / 1024.0}) {
    std::vector<double> found =
        Values(Registration(Device()).Run(in_unit(fixed, unit), in_unit(moving, unit)).field);
    for (double& length : found) length *= unit;
    EXPECT_LT(Rms(Difference(found, expected)), 0.01 * kVoxel) << unit;
  }
}

TEST(Registration, LocalCorrelationCopesWithReversedContrast) {
  const PointMap truth = [](const Vector3d& p) { return Pose(15, {-15, 10, 8}) * Bend(3)(p); };
  const Image fixed = Scene({FixedGrid()}, truth);
  for (const double turning_point : {0, 110}) {
    const Image other = Edited(Plain(), [=](double value, const Vector3d& /*p*/) {
      return -std::abs(value - turning_point);
    });
    EXPECT_LT(MeanError(Register(fixed, other).field, truth), 0.5 * kVoxel) << turning_point;
  }
}

TEST(Registration, DoesNotWanderAlongANoisyCylinder) {
  const Grid grid = Grid::Centred({51, 49, 47}, {2, 2, 2});
  const auto cylinder = [&](double centre, unsigned seed) {
    return Edited(RandomImage({grid}, seed), [=](double noise, const Vector3d& p) {
      return noise / 30000 + 1 / (1 + std::exp(std::hypot(p.x() - centre, p.y()) - 30));
    });
  };
  EXPECT_LT(MeanError(Register(cylinder(0, 1), cylinder(5, 2), {TransformKind::kAffine}).field,
                      Pose(0, {5, 0, 0})),
            2 * kVoxel);
}

TEST(Registration, MindMatchesAnotherModality) {
  const PointMap truth = [](const Vector3d& p) { return Pose(15, {-15, 10, 8}) * Bend(3)(p); };
  const Image other =
      Edited(Plain(), [](double value, const Vector3d& /*p*/) { return std::cos(value / 60); });
  const Image field =
      Register(Scene({FixedGrid()}, truth), other, {TransformKind::kDeformable, Metric::kMind})
          .field;
  EXPECT_LT(MeanError(field, truth), 0.3 * kVoxel);
}

// The circle stays with the scanner while the body moves, and is the strongest edge of all.
TEST(Registration, IgnoresPaddingOutsideTheScanCircle) {
  const Eigen::Affine3d truth = Pose(5, {12, -9, 3});
  for (const double padding : {-2048.0, -32768.0, 30000.0}) {
    const auto pad = [&](double value, const Vector3d& p) {
      return p.head<2>().norm() > 57 ? padding : 5 * value - 1000;
    };
    const Image field = Register(Edited(Scene({MovingGrid()}, truth), pad), Edited(Plain(), pad),
                                 {TransformKind::kRigid})
                            .field;
    EXPECT_LT(MeanError(field, truth), 0.03 * kVoxel) << padding;
  }
}

TEST(Registration, KeepsTheOutlineOfAnEvenPhantom) {
  const auto solid = [](double value, const Vector3d& /*p*/) { return value > 30 ? 1.0 : 0.0; };
  const Eigen::Affine3d truth = Pose(0, {5, -7, 3});
  const Image field = Register(Edited(Scene({FixedGrid()}, truth), solid), Edited(Plain(), solid),
                               {TransformKind::kRigid})
                          .field;
  EXPECT_LT(MeanError(field, truth), 0.5 * kVoxel);
}

TEST(Registration, LetsACoreSlideAlongAStillWallWithoutFolding) {
  constexpr double kCore = 27;
  const PointMap truth = [](const Vector3d& p) -> Vector3d {
    return p + Vector3d(0, 0, p.head<2>().norm() < kCore ? 14 : 0);
  };
  const Grid grid = SceneGrid({83, 79, 81}, {1.4, 1.4, 1.4});
  const auto [field, report] = Register(Scene({grid}, truth), Scene({grid}));
  EXPECT_LT(MeanError(field, truth,
                      [](const Vector3d& p) {
                        return IsDeep(p) && std::abs(p.head<2>().norm() - kCore) > 6;
                      }),
            0.25 * kVoxel);
  EXPECT_LT(report.folded_share, 0.0005);
}

TEST(Registration, FindsAPartInTheWholeEitherWayRound) {
  const Eigen::Affine3d truth = Pose(10, {18, -12, 15});
  const Image part = Scene({SceneGrid({25, 23, 13}, {2, 2, 3})}, truth);
  const auto error = [](const Affine& found, const Eigen::Affine3d& map) {
    return (ToEigen(found) * map.inverse()).translation().norm();
  };
  EXPECT_LT(error(Register(part, Plain(), {TransformKind::kRigid}).report.linear, truth),
            0.1 * kVoxel);
  EXPECT_LT(error(Register(Plain(), part, {TransformKind::kRigid}).report.linear, truth.inverse()),
            0.1 * kVoxel);
}

TEST(Registration, KeepsTheSmallOverlapOfTwoStations) {
  Grid upper = Grid::Centred({57, 49, 25}, {2, 2, 2});
  Grid lower = upper;
  upper.origin[2] += 17;
  lower.origin[2] -= 17;
  const Eigen::Affine3d truth = Pose(2, {2, 1, -1});
  const auto [field, report] = Register(Scene({upper}, truth), Scene({lower}));
  EXPECT_LT(MeanError(field, truth, [](const Vector3d& p) { return IsDeep(p) && p.z() < 5; }),
            0.25 * kVoxel);
  EXPECT_NEAR(report.overlap, 0.34, 0.03);
}

TEST(Registration, FollowsWhatTheMasksLeave) {
  const Eigen::Affine3d small = Pose(4, {3, 4, 0}, 2);
  const auto in_small = [](const Vector3d& p) { return p.x() > 15; };
  const Image fixed =
      Scene({FixedGrid(2)}, [&](const Vector3d& p) { return in_small(p) ? small * p : p; });
  const Image mask =
      Edited(Plain(2), [](double /*value*/, const Vector3d& p) { return p.x() > 19 ? 1 : 0; });
  const auto counts = [&](const Vector3d& p) { return IsDeep(p) && in_small(p); };
  const Device device;
  for (const auto which : {&RegistrationOptions::fixed_mask, &RegistrationOptions::moving_mask}) {
    RegistrationOptions options{TransformKind::kRigid};
    (options.*which).emplace(device, mask);
    EXPECT_LT(MeanError(Registration(device, options).Run(fixed, Plain(2)).field, small, counts),
              0.1 * kVoxel);
  }
  EXPECT_GT(MeanError(Register(fixed, Plain(2), {TransformKind::kRigid}).field, small, counts),
            kVoxel);
}

}  // namespace
}  // namespace voxcl::test
