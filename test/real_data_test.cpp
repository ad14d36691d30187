// Measured scans and images, from the folder that VOXCL_TEST_DATA names (see docs/testing.md).

#include <voxcl/itk/image_file.h>
#include <voxcl/itk/nikon_scan.h>
#include <voxcl/itk/projection_files.h>

#include <algorithm>
#include <cmath>
#include <iostream>
#include <numeric>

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
  const auto peak = std::ranges::max_element(values);
  EXPECT_NEAR(*peak, 0.28, 0.01);
  EXPECT_THAT(Points(bead.GetGrid())[peak - values.begin()],
              testing::Pointwise(testing::DoubleNear(0.51), Vector3{-5.75, 12.25, -7.25}));
}

// How far the mean of each ring strays from its neighbours'.
double RingContrast(const Image& slice) {
  std::vector<double> strays;
  for (int step = 2; step < 36; ++step) {
    const auto ring = [&](int at) { return MeanInRing(slice, 0.5 * at, 0.5 * (at + 1)); };
    strays.push_back(ring(step) - (ring(step - 1) + ring(step + 1)) / 2);
  }
  return Rms(strays);
}

TEST_F(RealData, TheCylinderNeedsNoGeometryFileOrI0AndLosesItsRings) {
  SKIP_WITHOUT_DATA();
  const std::string fdk =
      "fdk -p " + Quoted(DataFolder() / "cylinder/projections") +
      " -r png --sid 308.7 --sdd 457.7 --arc -360 --in-plane 270.59 --pixel-size 0.740525"
      " --find-center --spacing 0.5 ";
  const std::string bead = "--size 40 --origin -15.75,2.25,-17.25 ";
  const auto peak = [&](const char* name) {
    return LargestDifference(Values(Read(name)), std::vector<double>(64000));
  };
  std::cout << Succeeds(fdk + bead + "-o bead.mha").out;
  EXPECT_GT(peak("bead.mha"), 0.2);
  Succeeds(fdk + bead + "-o smooth_bead.mha --rings");
  EXPECT_GT(peak("smooth_bead.mha"), 0.9 * peak("bead.mha"));

  Succeeds(fdk + "--size 160,1,160 -o rings.mha");
  Succeeds(fdk + "--size 160,1,160 -o smooth.mha --rings");
  EXPECT_LT(RingContrast(Read("smooth.mha")), 0.5 * RingContrast(Read("rings.mha")));
  EXPECT_NEAR(MeanInRing(Read("smooth.mha"), 0, 20), 0.0189, 0.001);
}

// The scan's own geometry has -1.77, fitted to its beads. The cylinder's wall and the lattice
// inside it are doubled there, and sharp at the offset that is found.
TEST_F(RealData, TheCentreThatIsFoundMakesTheCylinderSharpest) {
  SKIP_WITHOUT_DATA();
  const auto sharpness = [&](const std::string& centre) {
    Succeeds("fdk -p " + Quoted(DataFolder() / "cylinder/projections") +
             " -r png --sid 308.7 --sdd 457.7 --arc -360 --in-plane 270.59 --pixel-size 0.740525 "
             "--hann 1"
             " --size 128,32,128 --spacing 0.5 --origin -31.75,-25 -o lattice.mha --write-geometry "
             "used.xml " +
             centre);
    const std::vector<double> values = Values(Read("lattice.mha"));
    return Rms(Difference({values.begin() + 1, values.end()}, {values.begin(), values.end() - 1}));
  };
  const double found = sharpness("--find-center");
  const double offset = OffsetAcrossAxis(ReadGeometry(scratch / "used.xml"));
  for (const double other : {0.0, offset - 0.25, offset + 0.25, -1.77}) {
    EXPECT_GT(found, sharpness("--detector-y " + std::to_string(other)))
        << offset << " against " << other;
  }
}

TEST_F(RealData, AVarianImageDecodesWithItsGeometry) {
  SKIP_WITHOUT_DATA();
  const ProjectionFiles files({DataFolder() / "vendor/varian-xim/FilterBowtie.xim"});
  const std::vector<double> values = Values(files.Read(0, 1));
  EXPECT_EQ(std::accumulate(values.begin(), values.end(), 0.0), 6087751423);
  EXPECT_EQ(values.at(384 * 1024 + 512), 5544);
  EXPECT_NEAR(files.Format().grid.spacing[0], 0.388, 1e-9);
  const ViewGeometry view = files.HeaderGeometry().at(0);
  EXPECT_NEAR(view.source_to_detector, 1500, 0.1);
  EXPECT_NEAR(view.projection_offset_x, -160, 0.1);
  // A bow-tie filter is thinnest on the central ray, which confirms the offset's sign.
  EXPECT_GT(values.at(384 * 1024 + 924), 5 * values.at(384 * 1024 + 100));
}

TEST_F(RealData, NikonHeadersDescribeTheirScans) {
  SKIP_WITHOUT_DATA();
  for (const char* name : {"radiogram.xtekct", "settings.xtekct"}) {
    const NikonScan scan = ReadNikonScan(DataFolder() / "vendor/nikon" / name);
    EXPECT_NEAR(scan.first_view.source_to_isocentre, 76.7, 0.1);
    EXPECT_NEAR(scan.step_degrees * static_cast<double>(scan.views), -360, 0.01);
    EXPECT_EQ(scan.white_level, 60000);
  }
}

TEST_F(RealData, RtksOwnGeometryFilesPassTheirMatrixCheck) {
  SKIP_WITHOUT_DATA();
  const std::filesystem::path folder = DataFolder() / "rtk-geometry";
  for (const char* name : {"ora", "ora_optitrack", "ora_yawtilt", "varian_obi", "varian_probeam"}) {
    EXPECT_EQ(ReadGeometry(folder / (std::string(name) + ".xml")).size(), 1) << name;
  }
  EXPECT_REFUSED(ReadGeometry(folder / "doc_example_cylindrical.xml"), FileError, "cylindrical");
}

TEST_F(RealData, ASavedFieldWarpsObliqueImagesAsItkDoes) {
  SKIP_WITHOUT_DATA();
  const auto moving = DataFolder() / "oblique/sag_asc_35sl_22.nii";
  const std::string pair = " --fixed " + Quoted(DataFolder() / "oblique/ax_asc_35sl_6.nii") +
                           " --moving " + Quoted(moving);
  Fails("demons --field u.mha" + pair, "4D, with 2 volumes");
  const std::string demons =
      "demons --variant diffeomorphic --levels 2 --volume 0,1" + pair + " --field ";
  for (const std::string field : {"u.mha", "u.nii.gz"}) {
    Succeeds(demons + field);
    Succeeds("warp --volume 1 -o warped.mha --field " + field + " " + Quoted(moving));
    EXPECT_LT(LargestDifference(Values(Read("warped.mha")),
                                ItkWarp(ReadImage(moving, 1), Read(field), 0)),
              0.52);
  }
}

TEST_F(RealData, ADicomFolderIsOneVolumeInPositionOrder) {
  SKIP_WITHOUT_DATA();
  const Image volume = ReadImage(DataFolder() / "dicom_ct");
  EXPECT_EQ(volume.GetGrid().size, (Size3{512, 512, 5}));
  EXPECT_NEAR(volume.GetGrid().spacing[2], 5, 1e-6);
  for (const char* name : {"I80", "I90", "I100", "I110", "I120"}) {
    const Image slice = ReadImage(DataFolder() / "dicom_ct" / name);
    const double place = volume.GetGrid().IndexAt(slice.GetGrid().origin)[2];
    ASSERT_NEAR(place, std::round(place), 1e-3);
    EXPECT_TRUE(SameBits(slice, ImageView(volume).Slices(std::lround(place), 1))) << name;
  }
}

VOXCL_BOTH_STYLES(RealImages);

TEST_P(RealImages, DemonsMatchesItk) {
  SKIP_WITHOUT_DATA();
  const Device device = Open();
  for (const auto& [fixed_name, moving_name] :
       {std::pair{"lung_ct/baseline.mha", "lung_ct/followup.mha"},
        std::pair{"slices_2d/RatLungSlice1.mha", "slices_2d/RatLungSlice2.mha"},
        std::pair{"slices_2d/CT_2D_head_fixed.mha", "slices_2d/CT_2D_head_moving.mha"}}) {
    const Image fixed = ReadImage(DataFolder() / fixed_name);
    const Image moving = ReadImage(DataFolder() / moving_name);
    const double per_component =
        Rms(Difference(Values(Demons(device).Run(fixed, moving)), ItkDemons(fixed, moving, 10)));
    const double length = per_component * std::sqrt(fixed.GetGrid().dimension);
    std::cout << fixed_name << ": " << length << " mm RMS from ITK's field\n";
    EXPECT_LT(length, 0.01) << fixed_name;
  }
}

// ITK's symmetric and diffeomorphic filters need both images on one grid.
TEST_P(RealImages, EveryVariantMatchesItk) {
  SKIP_WITHOUT_DATA();
  const Device device = Open();
  for (const auto& [fixed_name, moving_name] :
       {std::pair{"oblique/ax_asc_35sl_6.nii", "oblique/cor_asc_35sl_16.nii"},
        std::pair{"slices_2d/RatLungSlice1.mha", "slices_2d/RatLungSlice2.mha"}}) {
    const Image fixed = ReadImage(DataFolder() / fixed_name, 0);
    const Image moving =
        Resampler(device).Run(ReadImage(DataFolder() / moving_name, 0), {}, fixed.GetGrid());
    for (const DemonsVariant variant : kVariants) {
      const std::vector<double> error =
          Difference(Values(Demons(device, OptionsOf(variant)).Run(fixed, moving)),
                     ItkRegister(fixed, moving, OptionsOf(variant)).field);
      const double length = Rms(error) * std::sqrt(fixed.GetGrid().dimension);
      std::cout << fixed_name << ", variant " << static_cast<int>(variant) << ": " << length
                << " mm RMS\n";
      EXPECT_LT(length, 0.01) << fixed_name;
    }
  }
}

TEST_P(RealImages, RotationMatchesItk) {
  SKIP_WITHOUT_DATA();
  const Device device = Open();
  for (const char* name : {"lung_ct/baseline.mha", "lung_ct/followup.mha"}) {
    const Image image = ReadImage(DataFolder() / name);
    const RotationOptions options{{20, 30, 40}, Interpolation::kLinear, -2048};
    EXPECT_LT(
        LargestDifference(Values(Rotation(device, options).Run(image)), ItkRotate(image, options)),
        0.501);
  }
}

}  // namespace
}  // namespace voxcl::test
