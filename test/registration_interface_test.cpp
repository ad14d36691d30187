// What a registration takes, reports and refuses.

#include <cmath>

#include "registration_pair.h"

namespace voxcl::test {
namespace {

using Eigen::Vector3d;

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

TEST(Registration, PitchesThatAreSpeltOutChangeNothing) {
  const Image fixed = Scene({FixedGrid(2)}, Bend(3, 2));
  const Image moving = Scene({MovingGrid(2)});
  const auto spelt_out = [](const ImageView& image) {
    return image.Part(image.format.grid.Whole());
  };
  const Registration registration{Device()};
  EXPECT_EQ(Values(registration.Run(spelt_out(fixed), spelt_out(moving)).field),
            Values(registration.Run(fixed, moving).field));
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
  EXPECT_TRUE(std::ranges::is_sorted(shares));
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
