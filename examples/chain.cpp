// Reconstructs a scan, turns the volume and registers it back. Only the result leaves the device.

#include <voxcl/voxcl.h>

#include <cmath>
#include <iostream>

int main() try {
  const voxcl::Device device;  // The best GPU, else a CPU.

  const voxcl::ScanGeometry scan = voxcl::CircularScan({1000, 1500}, 120);
  const voxcl::Grid detector = voxcl::Grid::Centred({128, 128, 1}, {3, 3, 1});
  const voxcl::Image projections = voxcl::Project(voxcl::SheppLogan(100), scan, detector);

  const voxcl::Grid grid = voxcl::Grid::Centred({65, 65, 65}, {3.5, 3.5, 3.5});
  const auto volume = voxcl::Fdk(device, scan).Run(voxcl::DeviceImage(device, projections), grid);
  const auto turned = voxcl::Rotation(device, {{0, 2, 0}}).Run(volume);
  const auto field = voxcl::Demons(device, {50}).Run(volume, turned);
  const voxcl::Image result = voxcl::Warp(turned, field).Download();

  const float centre = result.Data<float>()[grid.VoxelCount() / 2];
  std::cout << "The brain's density is 0.2, and the centre voxel is " << centre << '\n';
  return std::abs(centre - 0.2) < 0.02 ? 0 : 1;
} catch (const voxcl::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
