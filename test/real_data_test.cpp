// Measured scans and images, from the folder that VOXCL_TEST_DATA names (see docs/testing.md).

#include <voxcl/itk/image_file.h>

#include <algorithm>
#include <cmath>
#include <iostream>

#include "command_line.h"
#include "itk_reference.h"

namespace voxcl::test {
namespace {

using RealData = CommandLine;

double MeanInRing(const Image& volume, double inner, double outer) {
  const std::vector<Vector3> points = Points(volume.GetGrid());
  double sum = 0;
  double count = 0;
  for (std::size_t voxel = 0; voxel < points.size(); ++voxel) {
    const double radius = std::hypot(points[voxel][0], points[voxel][2]);
    if (radius < inner || radius >= outer) continue;
    sum += volume.Data<float>()[voxel];
    ++count;
  }
  return sum / count;
}

TEST_F(RealData, TheCylinderReconstructsAsStored) {
  SKIP_WITHOUT_DATA();
  const std::filesystem::path scan = DataFolder() / "cylinder";
  const std::string fdk =
      "fdk -g " + Quoted(scan / "geometry.xml") + " -p " + Quoted(scan / "projections") +
      " -r png --i0 49000 --newspacing 0.740525 --neworigin -64.4257 --spacing 0.5 ";
  Succeeds(fdk + "--size 160,1,160 -o partition.mha");
  EXPECT_NEAR(MeanInRing(Read("partition.mha"), 0, 20), 0.0189, 0.0004);
  EXPECT_NEAR(MeanInRing(Read("partition.mha"), 31, 36), 0, 0.001);

  Succeeds(fdk + "--size 40 --origin -15.75,2.25,-17.25 -o bead.mha");
  const Image bead = Read("bead.mha");
  const std::vector<double> values = Values(bead);
  const auto peak = std::max_element(values.begin(), values.end());
  EXPECT_NEAR(*peak, 0.28, 0.01);
  EXPECT_THAT(Points(bead.GetGrid())[peak - values.begin()],
              testing::Pointwise(testing::DoubleNear(0.51), Vector3{-5.75, 12.25, -7.25}));
}

TEST_F(RealData, RtksOwnGeometryFilesPassTheirMatrixCheck) {
  SKIP_WITHOUT_DATA();
  const std::filesystem::path folder = DataFolder() / "rtk-geometry";
  for (const char* name : {"ora", "ora_optitrack", "ora_yawtilt", "varian_obi", "varian_probeam"}) {
    EXPECT_EQ(ReadGeometry(folder / (std::string(name) + ".xml")).size(), 1) << name;
  }
  EXPECT_REFUSED(ReadGeometry(folder / "doc_example_cylindrical.xml"), FileError, "cylindrical");
}

VOXCL_BOTH_STYLES(RealImages);

TEST_P(RealImages, DemonsMatchesItk) {
  SKIP_WITHOUT_DATA();
  const Device device = Open();
  for (const auto& [fixed_name, moving_name] :
       {std::pair{"lung_ct/baseline.mha", "lung_ct/followup.mha"},
        std::pair{"slices_2d/RatLungSlice1.mha", "slices_2d/RatLungSlice2.mha"},
        std::pair{"slices_2d/CT_2D_head_fixed.mha", "slices_2d/CT_2D_head_moving.mha"}}) {
    const Image fixed = itk::ReadImage(DataFolder() / fixed_name);
    const Image moving = itk::ReadImage(DataFolder() / moving_name);
    const double per_component =
        Rms(Difference(Values(Demons(device).Run(fixed, moving)), ItkDemons(fixed, moving, 10)));
    const double length = per_component * std::sqrt(fixed.GetGrid().dimension);
    std::cout << fixed_name << ": " << length << " mm RMS from ITK's field\n";
    EXPECT_LT(length, 0.01) << fixed_name;
  }
}

TEST_P(RealImages, RotationMatchesItk) {
  SKIP_WITHOUT_DATA();
  const Device device = Open();
  for (const char* name : {"lung_ct/baseline.mha", "lung_ct/followup.mha"}) {
    const Image image = itk::ReadImage(DataFolder() / name);
    const RotationOptions options{{20, 30, 40}, Interpolation::kLinear, -2048};
    EXPECT_LT(
        LargestDifference(Values(Rotation(device, options).Run(image)), ItkRotate(image, options)),
        0.501);
  }
}

}  // namespace
}  // namespace voxcl::test
