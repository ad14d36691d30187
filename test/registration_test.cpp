// Registration of a made-up body, whose true motion is known exactly. Its voxels are about 2
// across.

#include <cmath>
#include <limits>
#include <random>

#include "scene.h"

namespace voxcl::test {
namespace {

using Eigen::Vector3d;

constexpr double kVoxel = 2;
constexpr std::array kMetrics{Metric::kLocalCorrelation, Metric::kMind, Metric::kSquaredDifference};
constexpr double kAbsent = std::numeric_limits<double>::quiet_NaN();

Grid FixedGrid(std::size_t dimension = 3) {
  return dimension == 3 ? SceneGrid({61, 55, 41}, {1.9, 2.1, 2.8})
                        : SceneGrid({67, 59, 1}, {1.9, 2.1, 1});
}

Grid MovingGrid(std::size_t dimension = 3) {
  Grid grid = Grid::Centred({57, 63, dimension == 3 ? 53U : 1U}, {2.2, 1.9, 2.3});
  grid.dimension = dimension;
  return grid;
}

Image Plain(std::size_t dimension = 3) { return Scene({MovingGrid(dimension)}); }

RegistrationResult<Image> Register(const Image& fixed, const Image& moving,
                                   const RegistrationOptions& options = {}) {
  return Registration(Device(), options).Run(fixed, moving);
}

Eigen::Affine3d ToEigen(const Affine& affine) {
  return Eigen::Translation3d(Vector3d(affine.offset.data())) *
         Eigen::Affine3d(Eigen::Matrix3d(affine.matrix.data()).transpose());
}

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

TEST(Registration, StartsFromATransformAFieldOrTheCentres) {
  const Eigen::Affine3d far = Pose(150, {500, -300, 0}, 2);
  const PointMap truth = [&](const Vector3d& p) { return far * Bend(3, 2)(p); };
  const Image fixed = Scene({FixedGrid(2)}, Bend(3, 2));
  Grid grid = MovingGrid(2);
  grid.origin = {grid.origin[0] + 500, grid.origin[1] - 300, 0};
  const Image moving = Scene({grid}, far.inverse());
  const auto error = [&](const Image& field, const PointMap& map) {
    return MeanError(field, map, [](const Vector3d& p) { return IsDeep(p) || p.x() > 100; });
  };
  const Device device;
  EXPECT_REFUSED(Register(fixed, moving), InvalidArgument, "do not overlap");

  RegistrationOptions options;
  options.initial_transform = Affine{{}, {503, -302, 0}};
  Eigen::Map<Eigen::Matrix3d>(options.initial_transform->matrix.data()) = far.linear().transpose();
  EXPECT_LT(error(Registration(device, options).Run(fixed, moving).field, truth), 0.25 * kVoxel);

  options = {};
  options.initial_field.emplace(device, FieldFrom(FixedGrid(2), [&](const Vector3& point) {
                                  const Vector3d moved =
                                      far * Vector3d(point.data()) - Vector3d(point.data());
                                  return Vector3{moved.x(), moved.y(), 0};
                                }));
  EXPECT_LT(error(Registration(device, options).Run(fixed, moving).field, truth), 0.25 * kVoxel);

  options = {};
  options.align_centres = true;
  const Eigen::Affine3d shift = Pose(0, {500, -300, 0}, 2);
  EXPECT_LT(error(Register(fixed, Scene({grid}, shift.inverse()), options).field,
                  [&](const Vector3d& p) { return shift * Bend(3, 2)(p); }),
            0.25 * kVoxel);
}

TEST(Registration, ReportsWhatItsFieldHoldsAndKeepsWithinItsMemory) {
  const Image fixed = Scene({SceneGrid({97, 91, 89}, {1.2, 1.2, 1.2})}, Bend(5));
  const Image moving = Scene(fixed.Format());
  for (const Metric metric : {Metric::kLocalCorrelation, Metric::kMind}) {
    const Device device("", {KernelStyle::kAutomatic, {{"zero_copy", 0}}});
    const auto [field, report] =
        Registration(device, {TransformKind::kDeformable, metric}).Run(fixed, moving);
    EXPECT_LT(device.Statistics().peak_memory, 120 * fixed.GetGrid().VoxelCount());
    const Eigen::Map<const Eigen::Matrix3Xf> vectors(
        field.Data<float>(), 3, static_cast<Eigen::Index>(fixed.GetGrid().VoxelCount()));
    EXPECT_NEAR(report.largest_displacement, vectors.colwise().norm().maxCoeff(), 1e-4);
  }
}

TEST(Registration, CountsFolds) {
  const Device device;
  RegistrationOptions options;
  options.initial_field.emplace(device, SmoothField(FixedGrid(2), 12));
  const auto [field, report] = Registration(device, options).Run(Scene({FixedGrid(2)}), Plain(2));
  const std::vector<double> volumes =
      Values(JacobianDeterminant(DeviceImage(device, field)).Download());
  const auto folds =
      std::count_if(volumes.begin(), volumes.end(), [](double each) { return each <= 0; });
  EXPECT_GT(folds, 0);
  EXPECT_EQ(std::lround(report.folded_share * static_cast<double>(volumes.size())), folds);
}

TEST(Registration, InvertsAMirrorExactlyAlsoBeyondTheFixedGrid) {
  const Device device;
  for (const std::size_t dimension : {2, 3}) {
    const Eigen::Affine3d truth = Pose(9, {3, 2, 0}, dimension) * Eigen::Scaling(-1.0, 1.0, 1.0);
    RegistrationOptions options{TransformKind::kRigid};
    options.initial_transform = Affine{{-1, 0, 0, 0, 1, 0, 0, 0, 1}};
    const Image part = Scene({SceneGrid({31, 29, dimension == 3 ? 27U : 1U}, {2, 2, 2})}, truth);
    const auto [field, report] = Registration(device, options).Run(part, Plain(dimension));
    EXPECT_EQ(report.folded_share, 0);
    const Image inverse =
        InvertField(DeviceImage(device, field), MovingGrid(dimension), report.linear).Download();
    EXPECT_LT(MeanError(inverse, truth.inverse(), [](const Vector3d& /*p*/) { return true; }),
              0.1 * kVoxel);
  }
}

TEST(Registration, TellsPaddingUnderAMaskAndFromTheAirAroundATightCrop) {
  const Device device;
  const Eigen::Affine3d truth = Pose(0, {6, -4, 0}, 2);
  const auto pad = [](double value, const Vector3d& p) {
    return p.norm() > 57 ? -3024 : 5 * value - 1000;
  };
  RegistrationOptions options{TransformKind::kRigid};
  options.fixed_mask.emplace(device, Edited(Plain(2), [](double /*value*/, const Vector3d& p) {
                               return std::abs(p.y()) < 54 ? 1 : 0;
                             }));
  options.moving_mask = options.fixed_mask;
  const Registration masked(device, options);
  EXPECT_LT(
      MeanError(masked.Run(Edited(Scene({MovingGrid(2)}, truth), pad), Edited(Plain(2), pad)).field,
                truth),
      0.05 * kVoxel);

  const auto disc = [&](const Eigen::Affine3d& map, unsigned seed) {
    return Edited(RandomImage({MovingGrid(2)}, seed), [&](double noise, const Vector3d& p) {
      return (map * p).norm() < 59 ? 100 + noise / 1000 : 0;
    });
  };
  const Affine found =
      Register(disc(truth, 1), disc(Eigen::Affine3d::Identity(), 2), {TransformKind::kRigid})
          .report.linear;
  EXPECT_LT((ToEigen(found) * truth.inverse()).translation().norm(), 0.25 * kVoxel);
}

TEST(Registration, KeepsWithinItsMemoryForASmallMovingImage) {
  const Device device;
  const Image fixed = Scene({SceneGrid({601, 577, 1}, {0.2, 0.2, 1})});
  const Image part = Scene({SceneGrid({101, 97, 1}, {0.2, 0.2, 1})});
  EXPECT_NEAR(Registration(device).Run(fixed, part).report.overlap, 101.0 * 97 / (601 * 577),
              0.002);
  EXPECT_LT(device.Statistics().peak_memory, 120 * fixed.GetGrid().VoxelCount());
}

TEST(Registration, AStifferFieldFollowsLessDetail) {
  const auto error = [](double stiffness) {
    return MeanError(Register(Scene({FixedGrid(2)}, Bend(4, 2)), Plain(2),
                              {TransformKind::kDeformable, Metric::kLocalCorrelation, stiffness})
                         .field,
                     Bend(4, 2));
  };
  EXPECT_GT(error(20), 2 * error(1));
}

TEST(Registration, TakesImagesOfAnyShape) {
  for (const Size3& size : {Size3{1, 21, 19},
                            {23, 1, 19},
                            {23, 21, 1},
                            {2, 2, 2},
                            {300, 3, 2},
                            {90, 80, 4},
                            {3, 90, 80}}) {
    const Grid grid = Grid::Centred(size, {2, 2, 2});
    const Vector3d shift(size[0] > 3 ? 1.5 : 0, size[1] > 3 ? -1 : 0, size[2] > 3 ? 1 : 0);
    const Image field = Register(Scene({grid}, Pose(0, shift)), Scene({grid})).field;
    EXPECT_LT(MeanError(field, Pose(0, shift)), 0.5 * kVoxel) << testing::PrintToString(size);
  }
}

TEST(Registration, ReportsProgressToTheEndAndCanBeCancelled) {
  std::vector<double> shares;
  RegistrationOptions options;
  options.progress = [&](std::size_t done, std::size_t total) {
    shares.push_back(static_cast<double>(done) / static_cast<double>(total));
  };
  const Image fixed = Scene({FixedGrid(2)}, Bend(3, 2));
  Register(fixed, Plain(2), options);
  EXPECT_GT(shares.size(), 2);
  EXPECT_TRUE(std::is_sorted(shares.begin(), shares.end()));
  EXPECT_EQ(shares.back(), 1);
  options.progress = [](std::size_t /*done*/, std::size_t /*total*/) {
    throw std::runtime_error("enough");
  };
  EXPECT_REFUSED(Register(fixed, Plain(2), options), std::runtime_error, "enough");
}

TEST(Registration, RefusesWhatCannotBeRegistered) {
  const Image image = Plain(2);
  const auto filled = [&](double value) {
    return Edited(image, [=](double /*old*/, const Vector3d& /*p*/) { return value; });
  };
  EXPECT_REFUSED(Register(filled(7), image), InvalidArgument, "the fixed image is 7 everywhere");
  EXPECT_REFUSED(Register(image, filled(0)), InvalidArgument, "the moving image is 0 everywhere");
  EXPECT_REFUSED(Register(image, filled(kAbsent)), InvalidArgument, "no finite values");
  EXPECT_REFUSED(Register(image, Plain(3)), InvalidArgument, "3D");

  const Device device;
  RegistrationOptions options;
  options.fixed_mask.emplace(device, filled(0));
  EXPECT_REFUSED(Registration(device, options).Run(image, image), InvalidArgument,
                 "the fixed mask is 0");
  options = {TransformKind::kRigid};
  options.initial_field.emplace(device, SmoothField(image.GetGrid(), 1));
  EXPECT_REFUSED(Registration(device, options), InvalidArgument, "cannot start from a field");
  options = {};
  options.initial_transform = Affine{{1, 0, 0, 1, 0, 0, 0, 0, 1}};
  EXPECT_REFUSED(Register(image, image, options), InvalidArgument, "flattens");
  options.align_centres = true;
  EXPECT_REFUSED(Registration(device, options), InvalidArgument, "exclude each other");
  EXPECT_REFUSED(Registration(device, {TransformKind::kAffine, Metric::kMind, kAbsent}),
                 InvalidArgument, "stiffness");
}

}  // namespace
}  // namespace voxcl::test
