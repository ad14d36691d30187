// Times the registration of two image files with each metric, from host images to a host field.

#include <fmt/format.h>
#include <voxcl/itk/image_file.h>
#include <voxcl/registration.h>

#include <exception>
#include <iostream>
#include <utility>

#include "timing.h"

namespace {

using namespace voxcl;

void TimeEachMetric(const Image& fixed, const Image& moving) {
  constexpr int kRepeats = 3;
  for (const auto& [name, metric] :
       {std::pair{"lncc", Metric::kLocalCorrelation}, std::pair{"mind", Metric::kMind},
        std::pair{"ssd", Metric::kSquaredDifference}}) {
    const Device device;
    const Registration registration(device, {TransformKind::kDeformable, metric});
    const double seconds =
        MedianSeconds(device, kRepeats, [&] { return registration.Run(fixed, moving); });
    fmt::print("{}, {}: {:.3f} s, {} bytes a voxel\n", device.Info().name, name, seconds,
               device.Statistics().peak_memory / fixed.GetGrid().VoxelCount());
  }
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) {
    std::cerr << "usage: voxcl_bench_register FIXED MOVING\n";
    return 2;
  }
  try {
    TimeEachMetric(ReadImage(argv[1]), ReadImage(argv[2]));
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
  return 0;
}
