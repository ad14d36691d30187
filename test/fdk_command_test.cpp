#include <voxcl/itk/image_file.h>
#include <voxcl/itk/projection_files.h>

#include <cmath>

#include "command_line.h"

namespace voxcl::test {
namespace {

using testing::DoubleNear;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;

/// A scan of a ball of density 0.02, as scan.mha and scan.xml.
class FdkCommand : public CommandLine {
 protected:
  FdkCommand() {
    Succeeds("simulate -o scan.mha -n 70 --size 60,44 --spacing 5 --ellipsoid 0.02,9,0,0,60,60,60");
  }

  std::string FindsTheBall(const std::string& arguments) {
    std::string out = Succeeds("fdk -p . -o ball.nrrd --size 3 --spacing 15 " + arguments).out;
    EXPECT_THAT(Values(Read("ball.nrrd")), Each(DoubleNear(0.02, 0.0005))) << arguments;
    return out;
  }

  /// Writes reading(pixel, line integral) for each pixel of the scan.
  template <class Reading>
  void WriteCounts(const std::string& name, PixelType type, Reading&& reading) {
    const Image scan = Read("scan.mha");
    std::vector<double> values = Values(scan);
    for (std::size_t at = 0; at < values.size(); ++at) values[at] = reading(at % 2640, values[at]);
    WriteImage(FromValues({scan.GetGrid(), type}, values), scratch / name);
  }
};

TEST_F(FdkCommand, SaysHowItTookThePixels) {
  EXPECT_THAT(FindsTheBall("-g scan.xml -r scan.mha"), HasSubstr("input: line integrals"));
  const auto counts = [](std::size_t pixel, double q) {
    return pixel == 1350 ? 0 : 31000 * std::exp(-q);
  };
  WriteCounts("u16.mha", PixelType::kUInt16, counts);
  EXPECT_THAT(FindsTheBall("-g scan.xml -r u16"),
              testing::AllOf(HasSubstr("I0 = 31000, estimated"), HasSubstr("repaired: 70 ")));
  WriteCounts("float.nii.gz", PixelType::kFloat32, counts);
  Fails("fdk -p . -o x.mha -g scan.xml -r float", "look like counts");
  FindsTheBall("-g scan.xml -r float --i0 31000");
  FindsTheBall("-g scan.xml -r float --i0 0");
}

TEST_F(FdkCommand, AveragesFlatAndDarkFields) {
  const auto dark = [](std::size_t pixel) { return static_cast<double>(900 + pixel % 7 * 100); };
  const auto lit = [&](std::size_t pixel, double q) {
    return dark(pixel) + static_cast<double>(20000 + pixel % 13 * 900) * std::exp(-q);
  };
  WriteCounts("raw.mha", PixelType::kUInt16, lit);
  WriteCounts("flat.mha", PixelType::kUInt16,
              [&](std::size_t pixel, double /*q*/) { return lit(pixel, 0); });
  WriteCounts("dark.mha", PixelType::kUInt16,
              [&](std::size_t pixel, double /*q*/) { return dark(pixel); });
  FindsTheBall("-g scan.xml -r raw --flat flat.mha flat.mha --dark dark.mha");
  FindsTheBall("-g scan.xml -r raw --flat flat.mha --dark dark.mha --lowercrop 3,1 --binning 2,2");
  Fails("fdk -p . -g scan.xml -r raw --flat flat.mha -o flat.mha", "overwrite");
}

TEST_F(FdkCommand, NeedsNoGeometryFileForAPlainScan) {
  FindsTheBall("-r scan.mha --sid 1000 --sdd 1500");
  Succeeds(
      "simulate -o short.mha -n 110 --arc -220 --first-angle 100 --detector-x 4 --size 60,44 "
      "--spacing 5 --ellipsoid 0.02,9,0,0,60,60,60");
  EXPECT_THAT(FindsTheBall("-r short.mha --sid 1000 --sdd 1500 --arc -220 --first-angle 100 "
                           "--proj_iso_x 4 --pixel-size 5 --write-geometry used.xml"),
              HasSubstr("Parker"));
  EXPECT_EQ(ReadText(scratch / "used.xml"), ReadText(scratch / "short.xml"));
}

TEST_F(FdkCommand, ReconstructsASinogram) {
  Succeeds(
      "simulate -o row.mha -n 90 --arc 180 --sdd 0 --size 60,1 --spacing 3 --ellipsoid "
      "0.02,9,0,0,60,60,60");
  Grid plain{{60, 90, 1}};
  plain.dimension = 2;
  WriteImage(FromValues({plain}, Values(Read("row.mha"))), scratch / "sinogram.tif");
  FindsTheBall("-r tif --sdd 0 --arc 180 --pixel-size 3");
  FindsTheBall("-r tif -g row.xml --pixel-size 3");
  EXPECT_EQ(Read("ball.nrrd").GetGrid().size, (Size3{3, 1, 3}));
}

TEST_F(FdkCommand, TakesRtkfdksFlags) {
  const std::string fdk = "fdk -g scan.xml -p . -r scan.mha ";
  Succeeds(fdk +
           "-o a.mha --size 5 --dimension 9,8,7 --spacing 9 --direction 0,1,0,-1,0,0,0,0,1 "
           "--origin -30,30");
  Succeeds(fdk +
           "-o b.mha --like a.mha --subsetsize 3 -l -d 4 -v --nsort --short 20 --wpc 0,1 --hann 0 "
           "--pad 0 --component 0");
  EXPECT_EQ(Read("a.mha").GetGrid().size, (Size3{9, 8, 7}));
  Fails(fdk + "-o a.mha --idark 5", "a dark level applies to counts");
  Fails(fdk + "-o a.mha --size 1,2,3,4", "--size");
  Fails("fdk -g scan.xml -p . -o a.mha", "(-r)");
  EXPECT_EQ(ReadText(scratch / "a.mha"), ReadText(scratch / "b.mha"));
  FindsTheBall(
      "-g scan.xml -r scan.mha --radius 1,1 --multiplier 2 --uppercrop 1,2 --hann 0.9 --hannY 0.9 "
      "--pad 0.1");
  Fails(fdk + "-o a.mha --signal s.txt", "motion compensation is not supported");
  Fails(fdk + "-o a.mha --spr 0.2", "scatter correction is not supported");
  Fails(fdk + "-o a.mha --uppercrop 0,0,1",
        "has 70 views, but the 1 matching image file(s) hold 69");
}

TEST_F(FdkCommand, EveryCommandWritesAPreview) {
  Succeeds("fdk -g scan.xml -p . -r scan.mha -o v.mha --size 21 --spacing 8 --preview fdk.png");
  const Image preview = Read("fdk.png");
  ASSERT_EQ(preview.GetGrid().size, (Size3{1536, 512, 1}));
  for (const std::size_t panel : {0, 512, 1024}) {
    EXPECT_GT(Values(preview)[256 * 1536 + panel + 256], 200);
    EXPECT_LT(Values(preview)[panel + 5], 60);
  }
  Succeeds("rotate v.mha --angles 0,0,0 -o r.mha --preview rotate.png");
  Succeeds("demons --fixed v.mha --moving v.mha --preview demons.png");
  Succeeds("simulate -o s.mha --size 9 -n 5 --preview simulate.png");
  EXPECT_TRUE(SameBits(Read("rotate.png"), preview));
  EXPECT_TRUE(SameBits(Read("demons.png"), preview));
  EXPECT_EQ(Read("simulate.png").GetGrid().size, preview.GetGrid().size);
}

TEST(ProjectionEdits, CropMedianAndBinningMoveTheOriginAlong) {
  const Scratch scratch;
  Grid grid{{6, 3, 1}, {2, 3, 1}, {10, 20, 0}};
  grid.dimension = 2;
  WriteImage(FromValues({grid, PixelType::kUInt8},
                        {9, 9, 9, 9, 9, 9, 9, 1, 2, 4, 200, 5, 9, 1, 2, 4, 5, 5}),
             scratch / "a.mha");
  ReadOptions options;
  options.lower_crop = Size3{1, 1, 0};
  options.median_radius = {1, 0};
  options.binning = {2, 2};
  const ProjectionFiles files({scratch / "a.mha"}, options);
  EXPECT_THAT(Values(files.Read(0, 1)), ElementsAre(1.5, 4.5));
  EXPECT_EQ(files.Format().grid.origin, (Vector3{13, 24.5, 0}));
  EXPECT_EQ(files.Format().grid.spacing, (Vector3{4, 6, 1}));
}

TEST(ProjectionOrder, ASubmatchSortsAsANumber) {
  const Scratch scratch;
  const Image view = RandomImage({ObliqueGrid({4, 3, 1}, 2)}, 1);
  for (const char* name : {"a_0.5.mha", "b_0.25.mha", "c_-3.mha"}) WriteImage(view, scratch / name);
  EXPECT_THAT(FindImages(scratch.Path(), R"(_(.*)\.mha)", FileOrder::kNumeric, 1).images,
              ElementsAre(scratch / "c_-3.mha", scratch / "b_0.25.mha", scratch / "a_0.5.mha"));
}

}  // namespace
}  // namespace voxcl::test
