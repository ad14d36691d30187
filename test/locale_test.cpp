// A program that has set a locale with decimal commas, as Qt does on a German desktop.

#include <voxcl/itk/image_file.h>
#include <voxcl/itk/nikon_scan.h>
#include <voxcl/itk/point_file.h>
#include <voxcl/itk/transform_file.h>

#include <clocale>
#include <cstdlib>
#include <locale>
#include <sstream>

#include "command_line.h"
#include "fdk_reference.h"

namespace voxcl::test {
namespace {

constexpr const char* kGerman = "de_DE.UTF-8";

class CommaLocale : public testing::Test {
 protected:
  void SetUp() override {
    const std::string command = "localedef -i de_DE -f UTF-8 " + Quoted(scratch / kGerman);
    if (std::system(command.c_str()) != 0) GTEST_SKIP() << "this needs the locales package";
    setenv("LOCPATH", scratch.Path().c_str(), 1);
  }

  void TearDown() override {
    std::locale::global(std::locale::classic());
    unsetenv("LOCPATH");
  }

  /// Checks too that the work leaves the program's locale as it was.
  template <class Work>
  auto InGerman(const Work& work) {
    std::locale::global(std::locale(kGerman));
    auto result = work();
    std::ostringstream text;
    text << 1234.5;
    EXPECT_EQ(text.str(), "1.234,5");
    EXPECT_STREQ(std::localeconv()->decimal_point, ",");
    std::locale::global(std::locale::classic());
    return result;
  }

  Scratch scratch;
};

TEST_F(CommaLocale, ImageFilesAreReadAndWrittenAlike) {
  const Image image = RandomImage({{{1201, 3, 2}, {0.25, 1.5, 2.5}, {-1000.5, 0.75, 3}}}, 1);
  for (const std::string name : {"a.mha", "a.mhd", "a.nrrd", "a.nii", "a.nii.gz", "a.vtk"}) {
    SCOPED_TRACE(name);
    const auto expect_whole = [&](const Image& read) {
      EXPECT_TRUE(SameBits(read, image));
      EXPECT_TRUE(read.GetGrid().Matches(image.GetGrid()));
    };
    WriteImage(image, scratch / name);
    const std::string plain = ReadText(scratch / name);
    expect_whole(InGerman([&] { return ReadImage(scratch / name); }));
    expect_whole(
        InGerman([&] { return OpenImage(scratch / name).Read(Region{{}, {1201, 3, 2}}); }));
    EXPECT_TRUE(plain == InGerman([&] {
                  WriteImage(image, scratch / name);
                  return ReadText(scratch / name);
                }));
    InGerman([&] {
      WriteImage(image.Format(), scratch / name,
                 [&](const ImageTarget& file) { file.Write({{}, image.GetGrid().size}, image); });
      return 0;
    });
    expect_whole(ReadImage(scratch / name));
  }
}

TEST_F(CommaLocale, TextFilesAreReadAndWrittenAlike) {
  const ScanGeometry geometry = CircularScan({1000.5, 1500.25}, 7);
  const Affine shift{{1, 0, 0, 0, 1, 0, 0, 0, 1}, {1234.5, 0.25, 0}};
  const auto write = [&] {
    WriteGeometry(geometry, scratch / "g.xml");
    WritePoints({shift.offset}, 3, scratch / "p.csv");
    WriteTransform(shift, 3, scratch / "t.tfm");
    return ReadText(scratch / "g.xml") + ReadText(scratch / "p.csv") + ReadText(scratch / "t.tfm");
  };
  EXPECT_EQ(write(), InGerman(write));

  std::string header = "Name=a\nAngularStep=0.125\n";
  for (const std::string key : {"SrcToObject", "SrcToDetector", "DetectorPixelSizeX", "WhiteLevel",
                                "DetectorPixelSizeY", "VoxelSizeX", "VoxelSizeY", "VoxelSizeZ"})
    header += key + "=1.500\n";
  for (const std::string key :
       {"Projections", "DetectorPixelsX", "DetectorPixelsY", "VoxelsX", "VoxelsY", "VoxelsZ"})
    header += key + "=2000\n";
  WriteText(scratch / "a.xtekct", header);
  EXPECT_THAT(InGerman([&] {
                return std::vector{
                    ReadGeometry(scratch / "g.xml")[1].source_to_detector,
                    ReadPoints(scratch / "p.csv", 3)[0][0],
                    std::get<Affine>(ReadTransform(scratch / "t.tfm", {{2, 2, 2}})).offset[0],
                    ReadNikonScan(scratch / "a.xtekct").white_level};
              }),
              testing::ElementsAre(1500.25, 1234.5, 1234.5, 1.5));
}

// Both libraries write numbers into the source of their kernels.
TEST_F(CommaLocale, FftLibrariesFilterAlike) {
  const ScanGeometry geometry = CircularScan({300, 470}, 19);
  const Image views = Project(SheppLogan(40), geometry, Grid::Centred({601, 5, 1}, {0.3, 3, 1}));
  const Grid grid = Grid::Centred({17, 3, 19}, {4, 1, 4});
  for (const FftEngine engine : {FftEngine::kClFft, FftEngine::kVkFft}) {
    FdkOptions options;
    options.fft = engine;
    const Image volume =
        InGerman([&] { return Fdk(Device(), geometry, options).Run(views, grid); });
    EXPECT_LT(RelativeRms(Values(volume), ReferenceFdk(views, geometry, grid)), 1e-4);
  }
}

}  // namespace
}  // namespace voxcl::test
