#include <voxcl/itk/image_file.h>

#include <future>

#include "command_line.h"
#include "registration_pair.h"

namespace voxcl::test {
namespace {

constexpr std::size_t kAtOnce = 8;

/// The numbers that one operation gives, from inputs that differ with `seed`.
using Work = std::function<std::vector<double>(const Device&, unsigned seed)>;

std::vector<Work> EveryOperation() {
  const ImageFormat format{ObliqueGrid({45, 38, 21})};
  return {[](const Device& device, unsigned seed) {
            const ScanGeometry geometry = CircularScan({300, 470, 1.0 * seed}, 23);
            const Image views =
                Project(SheppLogan(40), geometry, Grid::Centred({67, 45, 1}, {2, 3, 1}));
            return Values(Fdk(device, geometry).Run(views, Grid::Centred({37, 41, 29}, {2, 2, 2})));
          },
          [=](const Device& device, unsigned seed) {
            const Rotation rotation(device, {{5, 10, 20}, Interpolation::kCubic});
            return Values(rotation.Run(RandomImage(format, seed)));
          },
          [=](const Device& device, unsigned seed) {
            return Values(Demons(device).Run(Waves(format, 0), Waves(format, 1 + 0.1 * seed)));
          },
          [](const Device& device, unsigned seed) {
            Image moving = Plain(2);
            moving.Data<float>()[seed] += 1;
            return Values(Registration(device).Run(Scene({FixedGrid(2)}), moving).field);
          },
          [=](const Device& device, unsigned seed) {
            const DeviceImage image(device, RandomImage(format, seed));
            const ImageSummary summary =
                ImageStatistics(device).Run(MedianFilter(device).Run(image));
            return std::vector<double>{summary.sum, summary.std};
          },
          [](const Device& device, unsigned seed) {
            const Image frame = RandomImage({{{61, 43, 1}}, PixelType::kUInt16}, seed);
            const Spot spot = Centroider(device, {{30, 20}}, {7}).Run(frame).at(0);
            return std::vector{spot.position[0], spot.position[1], spot.flux};
          }};
}

// Each thread starts with another operation, so that all of them meet.
TEST(Concurrency, EightThreadsOnOneDeviceGetWhatEachGetsAlone) {
  const std::vector<Work> operations = EveryOperation();
  const auto run_all = [&](const Device& device, unsigned seed) {
    std::vector<std::vector<double>> results;
    results.reserve(operations.size());
    for (std::size_t at = 0; at < operations.size(); ++at)
      results.push_back(operations[(at + seed) % operations.size()](device, seed));
    return results;
  };
  const Device shared("", {{}, {{"zero_copy", 0}, {"staging_kib", 16}}});
  std::vector<std::future<std::vector<std::vector<double>>>> threads;
  threads.reserve(kAtOnce);
  for (unsigned seed = 0; seed < kAtOnce; ++seed)
    threads.push_back(std::async(std::launch::async, run_all, shared, seed));
  const Device alone;
  for (unsigned seed = 0; seed < kAtOnce; ++seed)
    EXPECT_TRUE(threads[seed].get() == run_all(alone, seed)) << "thread " << seed;
}

TEST_F(CommandLine, EightProcessesFillOneColdCache) {
  const Image image = RandomImage({ObliqueGrid({19, 17, 9})}, 1);
  WriteImage(image, scratch / "in.mha");
  const auto rotate = [&](std::size_t process) {
    const std::string output = std::to_string(process) + ".mha";
    Succeeds("rotate in.mha --angles 3,4,5 -o " + output,
             "VOXCL_CACHE_DIR=ours POCL_CACHE_DIR=$PWD/drivers");
    return Read(output);
  };
  std::vector<std::future<Image>> processes;
  processes.reserve(kAtOnce);
  for (std::size_t process = 0; process < kAtOnce; ++process)
    processes.push_back(std::async(std::launch::async, rotate, process));
  const Image expected = Rotation(Device(), {{3, 4, 5}}).Run(image);
  for (auto& process : processes) EXPECT_TRUE(SameBits(process.get(), expected));

  const Device later("", {{}, {}, scratch / "ours"});
  EXPECT_TRUE(SameBits(Rotation(later, {{3, 4, 5}}).Run(image), expected));
  EXPECT_EQ(later.Statistics().programs_compiled, 0);
}

}  // namespace
}  // namespace voxcl::test
