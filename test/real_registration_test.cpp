// Registration of measured scans, against landmarks that their publishers placed.

#include <voxcl/itk/image_file.h>

#include <fstream>
#include <iostream>

#include "scene.h"

namespace voxcl::test {
namespace {

/// From a VTK file.
std::vector<Vector3> Landmarks(const std::filesystem::path& path) {
  std::ifstream file(path);
  for (std::string word; file >> word && word != "POINTS";) {
  }
  std::size_t count = 0;
  std::string rest;
  std::getline(file >> count, rest);
  std::vector<Vector3> points(count);
  for (Vector3& point : points) file >> point[0] >> point[1] >> point[2];
  return points;
}

double MeanMiss(const Image& field, const std::vector<Vector3>& fixed,
                const std::vector<Vector3>& moving) {
  const std::vector<Vector3> moved = DisplacePoints(field, fixed);
  double sum = 0;
  for (std::size_t at = 0; at < moved.size(); ++at) {
    sum += (Eigen::Vector3d(moved[at].data()) - Eigen::Vector3d(moving.at(at).data())).norm();
  }
  return sum / static_cast<double>(moved.size());
}

/// The mean length of the field followed by its inverse, in voxels. The grids are upright and
/// equal.
double RoundTrip(const Device& device, const Image& field, const Affine& linear) {
  const Grid& grid = field.GetGrid();
  const DeviceImage forward(device, field);
  const Image misses = ComposeFields(forward, InvertField(forward, grid, linear)).Download();
  const Eigen::Map<const Eigen::Matrix3Xf> vectors(misses.Data<float>(), 3,
                                                   static_cast<Eigen::Index>(grid.VoxelCount()));
  const Eigen::Vector3d per_length = Eigen::Vector3d(grid.spacing.data()).cwiseInverse();
  return (per_length.asDiagonal() * vectors.cast<double>()).colwise().norm().mean();
}

TEST(RealRegistration, BreathingLiversAndTheirSlidingWalls) {
  SKIP_WITHOUT_DATA();
  const Device device;
  const Registration registration(device);
  std::map<std::string, double> misses;
  for (const std::string pair : {"19/cyc_1_6", "19/cyc_1_9", "26/cyc_1_6", "26/cyc_4_7"}) {
    const std::filesystem::path moving = DataFolder() / "liver_mr" / ("dataset" + pair);
    const std::string fixed = (moving.parent_path() / "exhMaster").string();
    const auto [field, report] =
        registration.Run(ReadImage(fixed + "_unmasked.force_direction.mha"),
                         ReadImage(moving.string() + ".force_direction.mha"));
    EXPECT_LT(report.folded_share, 0.0005);
    EXPECT_LT(RoundTrip(device, field, report.linear), 0.1) << pair;
    for (const std::string set : {"LMliver.vtk", "LMoutside.vtk"}) {
      misses[set] += MeanMiss(field, Landmarks(fixed + set), Landmarks(moving.string() + set)) / 4;
    }
  }
  std::cout << testing::PrintToString(misses) << " mm\n";
  EXPECT_LT(misses["LMliver.vtk"], 2.0);
  EXPECT_LT(misses["LMoutside.vtk"], 1.7);
}

TEST(RealRegistration, OneHeadScannedInTwoOrientationsIsFoundWhateverItsOrigin) {
  SKIP_WITHOUT_DATA();
  const Image fixed = ReadImage(DataFolder() / "oblique/ax_asc_35sl_6.nii", 0);
  const Image moving = ReadImage(DataFolder() / "oblique/cor_asc_35sl_16.nii", 0);
  const Registration rigid(Device(), {TransformKind::kRigid});
  const RegistrationReport near = rigid.Run(fixed, moving).report;
  EXPECT_GT(near.similarity_after, near.similarity_before);
  ImageView shifted = moving;
  shifted.format.grid.origin[1] += 50;
  Vector3 expected = near.linear.offset;
  expected[1] += 50;
  EXPECT_THAT(rigid.Run(fixed, shifted).report.linear.offset,
              testing::Pointwise(testing::DoubleNear(0.1), expected));
}

}  // namespace
}  // namespace voxcl::test
