#include <fmt/format.h>
#include <voxcl/itk/image_file.h>
#include <voxcl/voxcl.h>

#include <chrono>
#include <cmath>
#include <cstdio>
#include <filesystem>

#include "cli/commands.h"
#include "cli/contact_sheet.h"
#include "core/arithmetic.h"

namespace voxcl::cli {
namespace {

// Lengths are in mm. The phantom's densities run from 0 to 1.
constexpr double kFieldOfView = 256;
constexpr double kPhantomRadius = 120;
constexpr double kDetectorWidth = 400;
constexpr ViewGeometry kFirstView{1000, 1500};
constexpr double kTurnDegrees = 30;
constexpr double kWaveAmplitude = 4;
constexpr std::size_t kIterations = 100;
constexpr float kWhite = 0.5F;

double RmsDifference(const Image& a, const Image& b) {
  const std::size_t count = a.GetGrid().VoxelCount();
  double sum = 0;
  for (std::size_t voxel = 0; voxel < count; ++voxel) {
    sum += std::pow(a.Data<float>()[voxel] - b.Data<float>()[voxel], 2);
  }
  return std::sqrt(sum / static_cast<double>(count));
}

/// Runs `step` twice, so that the second time leaves out the compilation of its kernels.
template <class Step>
DeviceImage Timed(const char* title, Step&& step) {
  fmt::print("{:<12}", title);
  std::fflush(stdout);
  const auto run = [&](const char* which) {
    const auto start = std::chrono::steady_clock::now();
    DeviceImage result = step();
    result.GetDevice().Finish();
    const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
    fmt::print("{:>9.1f} ms {}", time.count(), which);
    return result;
  };
  run("at first, ");
  return run("again.  ");
}

/// The phantom drawn on these points is the turned phantom on `grid`.
Grid TurnedBack(Grid grid) {
  const double cosine = std::cos(kTurnDegrees * kRadiansPerDegree);
  const double sine = std::sin(kTurnDegrees * kRadiansPerDegree);
  const Vector3 origin = grid.origin;
  grid.direction = {cosine, 0, -sine, 0, 1, 0, sine, 0, cosine};
  grid.origin = {cosine * origin[0] - sine * origin[2], origin[1],
                 sine * origin[0] + cosine * origin[2]};
  return grid;
}

/// Each component is a wave along the next axis.
Image WaveField(const Grid& grid) {
  Image field(Demons::FieldFormat(grid));
  const std::size_t side = grid.size[0];
  for (std::size_t voxel = 0; voxel < grid.VoxelCount(); ++voxel) {
    const Size3 index{voxel % side, voxel / side % side, voxel / side / side};
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const double phase = static_cast<double>(index[(axis + 2) % 3]) / static_cast<double>(side);
      field.Data<float>()[3 * voxel + axis] =
          static_cast<float>(kWaveAmplitude * std::sin(4 * kPi * phase));
    }
  }
  return field;
}

DeviceImage ScanAndReconstruct(const Device& device, const Phantom& phantom, const Grid& grid) {
  const std::size_t side = 2 * grid.size[0];
  const double pixel = kDetectorWidth / static_cast<double>(side);
  const ScanGeometry scan = CircularScan(kFirstView, side);
  fmt::print("scan        {0} views of {0} x {0} pixels, into {1} x {1} x {1} voxels\n", side,
             grid.size[0]);
  const Image projections =
      Project(phantom, scan, Grid::Centred({side, side, 1}, {pixel, pixel, 1}));
  const DeviceImage on_device(device, projections);
  return Timed("reconstruct", [&] { return Fdk(device, scan).Run(on_device, grid); });
}

void Save(const std::filesystem::path& folder, const std::vector<std::string>& names,
          const std::vector<const Image*>& volumes) {
  for (std::size_t each = 0; each < names.size(); ++each) {
    WriteImage(*volumes[each], folder / (names[each] + ".mha"));
  }
  const Grid& grid = volumes.front()->GetGrid();
  const auto slice = std::lround((-kPhantomRadius / 4 - grid.origin[1]) / grid.spacing[1]);
  WriteImage(ContactSheet(volumes, slice, kWhite), folder / "contact_sheet.png");
  fmt::print("wrote {}: {} as .mha, and side by side in contact_sheet.png\n", folder.string(),
             fmt::join(names, ", "));
}

}  // namespace

void DemoCommand::Run() const {
  const Device chosen = device.Open();
  fmt::print("device      {} ({})\n", chosen.Info().name, chosen.Info().platform);
  std::filesystem::create_directories(folder);
  const double voxel = kFieldOfView / static_cast<double>(size);
  const Grid grid = Grid::Centred({size, size, size}, {voxel, voxel, voxel});
  const Phantom phantom = SheppLogan(kPhantomRadius);
  const Image truth = Draw(phantom, grid);

  const DeviceImage volume = ScanAndReconstruct(chosen, phantom, grid);
  const Image reconstructed = volume.Download();
  fmt::print("RMS error {:.4f} against the phantom, whose skull is 1\n",
             RmsDifference(reconstructed, truth));

  const Rotation rotation(chosen, {{0, kTurnDegrees, 0}});
  const Image rotated = Timed("rotate", [&] { return rotation.Run(volume); }).Download();
  fmt::print("RMS error {:.4f} against the phantom turned by {} degrees\n",
             RmsDifference(rotated, Draw(phantom, TurnedBack(grid))), kTurnDegrees);

  const DeviceImage waves(chosen, WaveField(grid));
  const DeviceImage moving = Timed("deform", [&] { return Warp(volume, waves); });
  const Image deformed = moving.Download();
  fmt::print("RMS error {:.4f} against the reconstruction, from {} mm waves\n",
             RmsDifference(deformed, reconstructed), kWaveAmplitude);

  const Demons demons(chosen, {kIterations});
  const Image registered =
      Timed("register", [&] { return Warp(moving, demons.Run(volume, moving)); }).Download();
  fmt::print("RMS error {:.4f} against the reconstruction, after {} iterations\n",
             RmsDifference(registered, reconstructed), kIterations);

  Save(folder, {"phantom", "reconstructed", "rotated", "deformed", "registered"},
       {&truth, &reconstructed, &rotated, &deformed, &registered});
}

}  // namespace voxcl::cli
