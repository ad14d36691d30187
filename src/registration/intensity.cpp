#include "registration/intensity.h"

#include <voxcl/resampler.h>

#include <algorithm>
#include <cmath>

#include "core/kernel.h"
#include "core/kernel_sources.h"
#include "core/operands.h"
#include "core/require.h"
#include "filter/convolve.h"

namespace voxcl {
namespace {

constexpr std::size_t kItems = 65536;
constexpr std::size_t kGroup = 256;

/// Mirrors Share in kernels/registration/intensity.cl.
struct Share {
  cl_ulong total;
  cl_ulong item_pitch;
  cl_ulong step;
  cl_ulong count;
};

Kernel KernelNamed(Runtime& runtime, const char* name) {
  return {
      runtime, IntensityKernels::GetOpenCLSource(), BuildOptions(runtime), name, {kGroup, 1, 1}};
}

template <class... Arguments>
void LaunchOverValues(const char* name, const DeviceImage& image, const Arguments&... arguments) {
  Runtime& runtime = image.GetDevice().GetRuntime();
  const std::size_t total = image.Format().Bytes() / sizeof(cl_float);
  const std::size_t count = DivideUp(total, kItems);
  const Share share = runtime.GetTuning().gpu_style ? Share{total, 1, kItems, count}
                                                    : Share{total, count, 1, count};
  KernelNamed(runtime, name).Launch({std::min(total, kItems), 1, 1}, share, image, arguments...);
}

}  // namespace

DeviceImage Masked(const DeviceImage& image, const std::optional<DeviceImage>& mask,
                   const std::string& role) {
  const bool ready = image.Format().type == PixelType::kFloat32 && image.Format().IsPacked();
  if (!mask) return ready ? image : FloatCopy(image);
  const Device& device = image.GetDevice();
  RequireInput(device, *mask, role);
  RequireSameDimension(mask->GetGrid(), role, image.GetGrid(), "its image");
  const DeviceImage on_grid(device, ImageFormat{image.GetGrid()});
  Resampler(device, {Interpolation::kNearest}).Run(*mask, {}, on_grid);
  DeviceImage masked = FloatCopy(image);
  LaunchOverValues("MaskOut", masked, on_grid);
  return masked;
}

void RequireCoverage(const ImageSummary& masked, const char* role) {
  Require(masked.count > 0, "{} is 0 everywhere on its image, or lies elsewhere in physical space",
          role);
}

void RequireFinite(const DeviceImage& image, const char* role) {
  const std::size_t values = image.GetGrid().VoxelCount() * image.Format().components;
  Require(Summarise(image).count == values, "{} has values that are not finite", role);
}

ValueSample SampleValues(const DeviceImage& image) {
  constexpr std::size_t kCount = 16384;
  constexpr std::ptrdiff_t kCorners = 8;
  Runtime& runtime = image.GetDevice().GetRuntime();
  const Buffer picked = runtime.Allocate(kCount * sizeof(cl_float), "a sample of intensities");
  KernelNamed(runtime, "SampleValues")
      .Launch({kCount, 1, 1}, image, LayoutOf(image.Format()).size, picked);
  std::vector<float> values = runtime.Read<float>(picked.Memory(), kCount);
  const auto spread = values.begin() + kCorners;
  return {{values.begin(), spread}, {spread, std::remove_if(spread, values.end(), [](float value) {
                                       return !std::isfinite(value);
                                     })}};
}

void MapInPlace(const DeviceImage& image, const std::vector<Piece>& pieces) {
  std::vector<cl_float4> table;
  table.reserve(pieces.size());
  for (const auto& [start, value, slope] : pieces) {
    table.push_back(
        {{static_cast<float>(start), static_cast<float>(value), static_cast<float>(slope)}});
  }
  LaunchOverValues("MapPiecewise", image,
                   image.GetDevice().GetRuntime().Allocate(table, "an intensity map"),
                   Int(table.size()));
}

}  // namespace voxcl
