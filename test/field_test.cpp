#include <Eigen/Geometry>
#include <cmath>

#include "support.h"

namespace voxcl::test {
namespace {

using Eigen::Affine3d;
using Eigen::Vector3d;

/// Linear interpolation is exact for the field of an affine map.
Image FieldOf(const Grid& grid, const Affine3d& map) {
  return FieldFrom(grid, [&](const Vector3& point) {
    const Vector3d shift = map * Vector3d(point.data()) - Vector3d(point.data());
    return Vector3{shift.x(), shift.y(), shift.z()};
  });
}

/// Turns about z and stretches x and y, so that it suits 2D too. Its determinant is stretch².
Affine3d TurnAndStretch(double radians, double stretch) {
  return Eigen::Translation3d(1, -2, 0) * Eigen::AngleAxisd(radians, Vector3d::UnitZ()) *
         Eigen::Scaling(stretch, stretch, 1.0);
}

/// Holds every ObliqueGrid of these tests, wherever their maps take it.
Grid WideGrid(std::size_t dimension) {
  Grid grid = Grid::Centred({41, 43, dimension == 3 ? 23U : 1U}, {9, 8, 11});
  grid.dimension = dimension;
  return grid;
}

VOXCL_BOTH_STYLES(Fields);

TEST_P(Fields, ComposeInTheStatedOrderAcrossGrids) {
  const Device device = Open();
  for (const Grid& grid : {ObliqueGrid({19, 13, 7}), ObliqueGrid({19, 13, 1}, 2)}) {
    const Affine3d first = TurnAndStretch(0.3, 1.2);
    const Affine3d second = Eigen::Translation3d(5, 0, 0) * TurnAndStretch(-1, 0.7);
    const DeviceImage wide(device, FieldOf(WideGrid(grid.dimension), second));
    EXPECT_LT(LargestDifference(
                  Values(ComposeFields(DeviceImage(device, FieldOf(grid, first)), wide).Download()),
                  Values(FieldOf(grid, second * first))),
              1e-3);
    EXPECT_LT(LargestDifference(Values(ResampleField(wide, grid).Download()),
                                Values(FieldOf(grid, second))),
              1e-3);
  }
}

// The plain fixed-point method diverges on the last two.
TEST_P(Fields, InvertLargeTurnsAndStretches) {
  const Device device = Open();
  for (const Grid& grid : {ObliqueGrid({19, 13, 7}), ObliqueGrid({19, 13, 1}, 2)}) {
    for (const Affine3d& map :
         {TurnAndStretch(0.1, 0.4), TurnAndStretch(2, 1), TurnAndStretch(0, 3)}) {
      const DeviceImage field(device, FieldOf(WideGrid(grid.dimension), map));
      EXPECT_LT(LargestDifference(Values(InvertField(field, grid).Download()),
                                  Values(FieldOf(grid, map.inverse()))),
                0.02);
    }
  }
}

TEST_P(Fields, InvertTurnsUpToTheEdgesAndOntoAGridElsewhere) {
  const Device device = Open();
  const Grid square = Grid::Centred({21, 21, 3}, {1, 1, 1});
  Grid elsewhere = square;
  elsewhere.origin[0] += 100;
  for (const double quarters : {1, 2}) {
    const Affine3d map = Eigen::Translation3d(100, 0, 0) *
                         Eigen::AngleAxisd(quarters * EIGEN_PI / 2, Vector3d::UnitZ());
    EXPECT_LT(
        LargestDifference(
            Values(InvertField(DeviceImage(device, FieldOf(square, map)), elsewhere).Download()),
            Values(FieldOf(elsewhere, map.inverse()))),
        0.005);
  }
}

TEST_P(Fields, TheInverseOfACurvedFieldReturnsEveryPoint) {
  const Device device = Open();
  const Grid grid = ObliqueGrid({45, 31, 17});
  const Image forward = SmoothField(grid, 4);
  const Image inverse = InvertField(DeviceImage(device, forward), grid).Download();
  const std::vector<Vector3> points = Points(grid);
  const std::vector<Vector3> returned = DisplacePoints(forward, DisplacePoints(inverse, points));
  for (std::size_t at = 0; at < points.size(); ++at) {
    ASSERT_THAT(returned[at], testing::Pointwise(testing::DoubleNear(0.003), points[at]));
  }
}

TEST_P(Fields, TheJacobianOfAnAffineMapIsItsDeterminantUpToTheEdges) {
  const Device device = Open();
  const Affine3d mirror(Eigen::Scaling(-2.0, 1.0, 1.0));
  for (const Grid& grid : {ObliqueGrid({19, 2, 7}), ObliqueGrid({19, 13, 1}, 2)}) {
    for (const auto& [map, determinant] :
         {std::pair{TurnAndStretch(0.7, 1.5), 2.25}, std::pair{mirror, -2.0}}) {
      EXPECT_THAT(Values(JacobianDeterminant(DeviceImage(device, FieldOf(grid, map))).Download()),
                  testing::Each(testing::DoubleNear(determinant, 1e-4)));
    }
  }
}

TEST(FieldPoints, FollowTheFieldAndItsNearestEdge) {
  const Affine3d map = TurnAndStretch(0.3, 1.2);
  const Vector3d expected = map * Vector3d(3.3, -7.1, 12.9);
  EXPECT_THAT(
      DisplacePoints(PaddedImage(FieldOf(WideGrid(3), map)).ConstView(), {{3.3, -7.1, 12.9}})[0],
      testing::Pointwise(testing::DoubleNear(1e-5), expected));

  const Image line = FromValues(FieldFormat({{2, 1, 1}}), {1, 0, 0, 0, 2, 0});
  EXPECT_THAT(DisplacePoints(line, {{-9, 0, 0}, {9, 5, 5}}),
              testing::ElementsAre(Vector3{-8, 0, 0}, Vector3{9, 7, 5}));
  EXPECT_REFUSED(DisplacePoints(line, {{std::nan(""), 0, 0}}), InvalidArgument, "finite");
}

}  // namespace
}  // namespace voxcl::test
