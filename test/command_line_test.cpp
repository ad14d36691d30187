#include "command_line.h"

#include <voxcl/itk/image_file.h>

#include "fdk_reference.h"
#include "itk_reference.h"

namespace voxcl::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr const char* kSimulate = "simulate -o scan.mha -n 12 --size 41,33 --spacing 9 ";
constexpr const char* kFdk = "fdk -g scan.xml -p . --size 21,17 --spacing 8 ";

TEST_F(CommandLine, DevicesListsLimitsAndHonoursTheSelector) {
  EXPECT_THAT(Succeeds("devices").out, HasSubstr(Device().Info().name));
  EXPECT_THAT(Succeeds("devices --device 0", "VOXCL_DEVICE=nothing").out, HasSubstr("selected: 0"));
  Fails("devices", "no OpenCL device matches \"nothing\"", "VOXCL_DEVICE=nothing");
  Fails("devices", "pocl-opencl-icd",
        "env -u OCL_ICD_FILENAMES OCL_ICD_VENDORS=" + Quoted(scratch.Path()));
}

TEST_F(CommandLine, DemoWritesVolumesAndASheet) {
  EXPECT_THAT(Succeeds("demo --size 64 -o .").out, HasSubstr(Device().Info().name));
  const std::vector<double> reconstructed = Values(Read("reconstructed.mha"));
  EXPECT_LT(RelativeRms(Values(Read("registered.mha")), reconstructed),
            0.7 * RelativeRms(Values(Read("deformed.mha")), reconstructed));
  EXPECT_EQ(Read("contact_sheet.png").GetGrid().size, (Size3{640, 256, 1}));
}

TEST_F(CommandLine, SimulatesAndReconstructsAStack) {
  Succeeds(std::string(kSimulate) +
           "--in-plane -8 --detector-x -3 --ellipsoid 1,-5,0,0,60,50,40 --ellipsoid "
           "-0.5,0,9,0,9,9,20,30");
  const ScanGeometry geometry = ReadGeometry(scratch / "scan.xml");
  const Image scan = Read("scan.mha");
  EXPECT_TRUE(
      SameBits(scan, Project({{1, {-5, 0, 0}, {60, 50, 40}}, {-0.5, {0, 9, 0}, {9, 9, 20}, 30}},
                             CircularScan({1000, 1500, 0, 0, -8, 0, 0, -3}, 12), scan.GetGrid())));

  Succeeds(std::string(kFdk) + "-r scan.mha -o volume.nrrd --origin -70");
  const Image volume = Read("volume.nrrd");
  EXPECT_EQ(volume.GetGrid().size, (Size3{21, 17, 21}));
  EXPECT_EQ(volume.GetGrid().origin, (Vector3{-70, -64, -80}));
  EXPECT_LT(RelativeRms(Values(volume), ReferenceFdk(scan, geometry, volume.GetGrid())), 1e-5);
}

TEST_F(CommandLine, ReconstructsOneFileAViewInNaturalOrder) {
  Succeeds(kSimulate);
  const Image scan = Read("scan.mha");
  Grid plain{{41, 33, 1}};
  plain.dimension = 2;
  for (std::size_t view = 0; view < 12; ++view) {
    WriteImage({{plain}, scan.Data<float>() + view * plain.VoxelCount()},
               scratch / ("view" + std::to_string(view) + ".tif"));
  }
  const std::string files = std::string(kFdk) + "-r tif --newspacing 9 ";
  Succeeds(std::string(kFdk) + "-r scan.mha -o stack.mha --hann 0.8");
  EXPECT_THAT(Succeeds(files + "--neworigin -180,-144 -o files.mha --hann 0.8").error,
              HasSubstr("--sort text"));
  EXPECT_TRUE(SameBits(Read("files.mha"), Read("stack.mha")));
  Succeeds(files + "--neworigin -180,-144 -o text.mha --hann 0.8 --sort text");
  EXPECT_FALSE(SameBits(Read("text.mha"), Read("stack.mha")));
  Fails(files + "-o uncentred.mha --sort text", "a centred origin is -180,-144");
}

TEST_F(CommandLine, RotatesAndRegisters) {
  const Image image = RandomImage({ObliqueGrid({19, 17, 9}), PixelType::kInt16}, 1);
  WriteImage(image, scratch / "in.mha");
  Succeeds("rotate --angles -3,4,5 in.mha -o turned.mha --fill -1000 --interpolation nearest");
  const Image turned = Read("turned.mha");
  EXPECT_EQ(Values(turned), ItkRotate(image, {{-3, 4, 5}, Interpolation::kNearest, -1000}));

  Succeeds("demons --fixed in.mha --moving turned.mha --iterations 2 --field u.mha -o back.mha");
  const Image field = Read("u.mha");
  EXPECT_LT(Rms(Difference(Values(field), ItkDemons(image, turned, 2))), 1e-3);
  EXPECT_LT(LargestDifference(Values(Read("back.mha")), ItkWarp(turned, field, 0)), 1);
}

TEST_F(CommandLine, WorksWithinTheSmallestLimitsThatPoclCanImitate) {
  const std::string limits = "POCL_MAX_WORK_GROUP_SIZE=4 POCL_MEMORY_LIMIT=1";
  Succeeds(kSimulate);
  Succeeds(std::string(kFdk) + "-r scan.mha -o plain.mha");
  Succeeds(std::string(kFdk) + "-r scan.mha -o limited.mha", limits);
  EXPECT_LT(RelativeRms(Values(Read("limited.mha")), Values(Read("plain.mha"))), 1e-5);
}

TEST_F(CommandLine, MistakesGiveOneLineAndLeaveTheOutputAlone) {
  Succeeds(kSimulate);
  WriteText(scratch / "out.mha", "precious");
  Fails("rotate missing.mha --angles 1,2,3 -o out.mha", "missing.mha: No such file");
  Fails("rotate scan.xml --angles 1,2,3 -o out.mha", "not in an image format");
  Fails("rotate scan.mha --angles 30 -o out.mha", "three angles");
  Fails("rotate scan.mha --angles 1,2,x -o out.mha", "--angles");
  Fails("rotate scan.mha --angles 1,2,3 -o out.mha --device nothing", "nothing");
  Fails("demons --fixed scan.mha --moving scan.mha --field out.mha -o ./out.mha", "overwrite");
  Fails("demons --fixed scan.mha --moving scan.mha --field out.mha --iterations -1",
        "--iterations");
  Fails("fdk -g scan.xml -p . -r scan.mha -o scan.mha", "overwrite");
  Fails("fdk -g scan.xml -p . -r scan.mha -o out.mha --size 0", "--size");
  Fails("fdk -g scan.xml -p . -r scan.mha -o out.mha --size 30000 --spacing 0.001", "MiB");
  Fails("fdk -g scan.xml -p . -r scan.mha", "--output is required");
  Fails("reconstruct", "reconstruct");
  EXPECT_EQ(ReadText(scratch / "out.mha"), "precious");
  EXPECT_THAT(scratch.Names(), ElementsAre("out.mha", "scan.mha", "scan.xml"));
}

TEST_F(CommandLine, AFullDiskLeavesTheOutputAlone) {
  for (const std::string name : {"a.mha", "a.mhd", "a.nrrd", "a.nii", "a.nii.gz", "a.tif"}) {
    WriteText(scratch / name, "precious");
    // A limit on the size of files fails a write as a full disk does.
    const Outcome outcome =
        Voxcl("simulate -n 20 --size 64 --spacing 5 -o " + name, "trap '' XFSZ; ulimit -f 40;");
    EXPECT_EQ(outcome.status, 1) << name;
    EXPECT_THAT(outcome.error, HasSubstr("cannot write " + name));
    EXPECT_TRUE(ReadText(scratch / name) == "precious") << name;
  }
}

}  // namespace
}  // namespace voxcl::test
