#include "reconstruction/volume_finisher.h"

#include "core/arithmetic.h"

namespace voxcl {
namespace {

// The polygon that this many views cut out is within 0.03% of the circle.
constexpr std::size_t kMostWindows = 128;
constexpr double kHounsfieldOfAir = -1000;

}  // namespace

VolumeFinisher::VolumeFinisher(Runtime& runtime, const ScanPlan& plan, const Grid& volume,
                               const FdkOptions& options)
    : runtime_(runtime), water_(options.water) {
  if (!options.mask_field_of_view) return;
  const Eigen::Affine3d to_point = CentredIndexToPoint(volume);
  std::vector<KernelMatrix> windows;
  const std::size_t stride = DivideUp(plan.windows.size(), kMostWindows);
  for (std::size_t view = 0; view < plan.windows.size(); view += stride) {
    windows.push_back(ToKernelMatrix(Matrix34(plan.windows[view] * to_point.matrix())));
  }
  window_count_ = windows.size();
  windows_ = runtime.Allocate(windows, "the field of view");
}

void VolumeFinisher::Finish(const DeviceImage& input, const DeviceImage& output) const {
  Launch(input, output, window_count_, water_);
}

void VolumeFinisher::Copy(const DeviceImage& input, const DeviceImage& output) const {
  Launch(input, output, 0, std::nullopt);
}

void VolumeFinisher::Launch(const DeviceImage& input, const DeviceImage& output,
                            std::size_t windows, std::optional<double> water) const {
  const Size3& size = output.GetGrid().size;
  const Tuning& tuning = runtime_.GetTuning();
  Kernel(runtime_, Fdk::GetOpenCLSource(), BuildOptions(runtime_).Define("FINISH", true),
         "FinishVolume", RowGroup(tuning))
      .Launch(RowItems(tuning, size), input, LayoutOf(input.Format()), output,
              LayoutOf(output.Format()), windows_, Int(windows),
              static_cast<cl_float>(water ? -kHounsfieldOfAir / *water : 1),
              static_cast<cl_float>(water ? kHounsfieldOfAir : 0));
}

}  // namespace voxcl
