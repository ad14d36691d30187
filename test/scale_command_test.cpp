#include <voxcl/itk/image_file.h>

#include <array>
#include <string>

#include "command_line.h"

namespace voxcl::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::UnorderedElementsAre;

constexpr const char* kFdk = "fdk -g scan.xml -p . -r scan.mha --size 61,70,53 --spacing 3 ";
constexpr const char* kTwoCpus = "POCL_DEVICES='pthread pthread' VOXCL_DEVICE= ";

// Open MPI unloads plug-ins that have leaked, so LeakSanitizer cannot tell whose leaks those are.
std::string Ranks(int count) {
  return "LSAN_OPTIONS=detect_leaks=0 mpirun --allow-run-as-root --oversubscribe -n " +
         std::to_string(count);
}

class ScaleCommand : public CommandLine {
 protected:
  ScaleCommand() { Succeeds("simulate -o scan.mha -n 45 --size 83,91 --spacing 5 --radius 90"); }

  /// Returns what the split run printed.
  std::string ExpectSameVolume(const std::string& options, const std::string& split,
                               const std::string& prefix = "") {
    Succeeds(kFdk + options + " -o whole.mha --preview whole.png");
    std::string out =
        Succeeds(kFdk + options + " -v -o split.nrrd --preview split.png " + split, prefix).out;
    const std::vector<double> whole = Values(Read("whole.mha"));
    EXPECT_LT(LargestDifference(Values(Read("split.nrrd")), whole), 2e-4 * Rms(whole));
    EXPECT_LE(LargestDifference(Values(Read("split.png")), Values(Read("whole.png"))), 1);
    return out;
  }

  [[nodiscard]] bool HasMpi() {
    return Voxcl("--version", Ranks(1)).status == 0 &&
           !Voxcl("fdk -o probe.mha", Ranks(2)).error.contains("without MPI");
  }
};

TEST_F(ScaleCommand, ABudgetSplitsTheVolume) {
  EXPECT_THAT(ExpectSameVolume("", "--max-memory 0.6M"), ContainsRegex("work: [2-9][0-9]* slab"));
  Fails(kFdk + std::string("-o v.mha"), "budget of 10 KiB", "VOXCL_MAX_MEMORY=10kB");
  for (const std::string size : {"0", "-1G", "2Q", "many", "1e30"})
    Fails(kFdk + ("-o v.mha --max-memory=" + size), "--max-memory");
  Fails("register --fixed whole.mha --moving whole.mha -o r.mha --max-memory 1M",
        "the registration needs");
  Fails("demons --fixed whole.mha --moving whole.mha -o r.mha --max-memory 1M",
        "budget of 1024 KiB");
}

TEST_F(ScaleCommand, ListedDevicesShareTheSlabs) {
  if (Device().Info().type != DeviceType::kCpu) GTEST_SKIP() << "this needs PoCL alone";
  for (const std::string list : {"all", "0,1"})
    EXPECT_THAT(ExpectSameVolume("", "--device " + list, kTwoCpus),
                ContainsRegex("[1-9] slab.*, [1-9] slab"));
}

TEST_F(ScaleCommand, RanksWriteOneVolume) {
  if (!HasMpi()) GTEST_SKIP() << "this needs MPI";
  const std::string out = ExpectSameVolume("--rings --find-center", "--max-memory 1M", Ranks(3));
  EXPECT_THAT(out,
              ContainsRegex("\nrank 0: size .61, 23, 53.*\nrank 1: .*\nrank 2: size .61, 24, 53"));
  EXPECT_EQ(out.find("input:"), out.rfind("input:"));
  EXPECT_THAT(ExpectSameVolume("--size 1,2,1", "", Ranks(3)), HasSubstr("rank 0: no voxels"));
}

TEST_F(ScaleCommand, ARankThatFailsStopsTheJob) {
  if (!HasMpi()) GTEST_SKIP() << "this needs MPI";
  const std::vector<std::string> before = scratch.Names();
  for (const auto& [rank, extra, message] :
       {std::array<std::string, 3>{"1", "--max-memory 1K", "needs at least"},
        {"0", "--max-memory 1K", "needs at least"},
        {"1", "--origin 0", "another scan"},
        {"1", "--radius 1,1", "another scan"}}) {
    const Outcome outcome =
        Voxcl(kFdk + std::string("-o v.mha"), Ranks(2)
                                                  .append(" sh -c '[ $OMPI_COMM_WORLD_RANK = ")
                                                  .append(rank)
                                                  .append(" ] && set -- \"$@\" ")
                                                  .append(extra)
                                                  .append("; exec \"$@\"' sh"));
    EXPECT_NE(outcome.status, 0);
    EXPECT_THAT(outcome.error, HasSubstr(message));
    EXPECT_EQ(scratch.Names(), before);
  }
}

TEST_F(ScaleCommand, ALoneRankMayRunTwice) {
  if (!HasMpi()) GTEST_SKIP() << "this needs MPI";
  EXPECT_THAT(
      Succeeds(kFdk + std::string("-v -o v.mha"), Ranks(1) + R"( sh -c '"$@" && "$@"' sh)").out,
      ContainsRegex("rank 0: .*rank 0: "));
}

TEST_F(ScaleCommand, ABuildWithoutMpiRefusesToBeLaunched) {
  Fails(kFdk + std::string("-o v.mha"), "built without MPI",
        R"(OMPI_COMM_WORLD_SIZE=2 sh -c 'exec "$0"_without_mpi "$@"')");
}

TEST_F(ScaleCommand, AStopOrAFullDiskLeavesTheOldFile) {
  WriteText(scratch / "v.mha", "old");
  const std::string long_run =
      kFdk + std::string("-o v.mha --size 1100 --spacing 0.1 --max-memory 3M");
  for (const std::string signal : {"INT", "TERM", "PIPE"}) {
    // The signal comes once the staged file is there. A shell starts its jobs with Ctrl-C ignored.
    const Outcome outcome = Voxcl(
        long_run, "sh -c '(until [ -e .voxcl-*/v.mha ]; do sleep 0.05; done; sleep 0.3; kill -" +
                      signal + " $$) & exec \"$@\"' sh env --default-signal");
    EXPECT_NE(outcome.status, 0);
  }
  Fails(long_run, "cannot write v.mha: File too large", "ulimit -f 4000;");
  EXPECT_EQ(ReadText(scratch / "v.mha"), "old");
  EXPECT_THAT(scratch.Names(), UnorderedElementsAre("scan.mha", "scan.xml", "v.mha"));
}

TEST_F(CommandLine, AScanAndAVolumeEachFourTimesTheProcesssMemory) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "AddressSanitizer reserves more than the cap";
#endif
  if (Device().Info().type != DeviceType::kCpu) GTEST_SKIP() << "a GPU's driver needs more itself";
  const std::string cap = "ulimit -d 262144; POCL_MAX_PTHREAD_COUNT=2 OMP_NUM_THREADS=2";
  Succeeds(
      "simulate -o scan.mha -n 65 --sid 20000 --sdd 20100 --size 2040 --spacing 0.2 --ellipsoid "
      "0.02,5,9,0,90,110,90");
  const std::string fdk = "fdk -g scan.xml -p . -r scan.mha --spacing 0.3 ";
  Succeeds(fdk + "--size 647 -o large.mha", cap);
  Fails(fdk + "--size 647 -o large.vtk", "a .vtk file cannot be written in pieces", cap);
  Fails(fdk + "--size 9 -o small.mha", "compiling kernels",
        "ulimit -d 150000; POCL_MAX_PTHREAD_COUNT=2 VOXCL_CACHE_DIR=");
  for (const char* name : {"scan.mha", "large.mha"})
    EXPECT_GT(std::filesystem::file_size(scratch / name), 1U << 30U);

  Succeeds(fdk + "--size 9,647,9 -o core.mha");
  const Image core = OpenImage(scratch / "large.mha").Read({{319, 0, 319}, {9, 647, 9}});
  EXPECT_LT(RelativeRms(Values(core), Values(Read("core.mha"))), 1e-4);
  EXPECT_NEAR(Values(core)[323 * std::size_t{9}], 0.02, 2e-4);
  const std::string stats = "stats large.mha --median 1 --region 300,0,310,40,647,20";
  const auto extremes = [](const std::string& out) { return out.substr(out.find("min")); };
  EXPECT_EQ(extremes(Succeeds(stats, cap).out), extremes(Succeeds(stats).out));
}

TEST_F(CommandLine, FilesAreTurnedFilteredAndMeasuredWithinABudget) {
  WriteImage(RandomImage({{{83, 77, 71}}, PixelType::kUInt16}, 1), scratch / "a.nii");
  for (const std::string command :
       {"rotate a.nii --angles 20,30,40", "median a.nii", "resample a.nii --spacing 0.9"}) {
    Succeeds(command + " -o whole.mha");
    Succeeds(command + " -o tiled.mha --max-memory 200K");
    EXPECT_EQ(ReadText(scratch / "tiled.mha"), ReadText(scratch / "whole.mha")) << command;
  }
  const std::string stats = "stats a.nii --mask a.nii --median 1 --bins 9";
  EXPECT_EQ(Succeeds(stats + " --max-memory 400K").out, Succeeds(stats).out);
}

}  // namespace
}  // namespace voxcl::test
