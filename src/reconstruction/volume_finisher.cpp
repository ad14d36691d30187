#include "reconstruction/volume_finisher.h"

#include "core/arithmetic.h"

namespace voxcl {
namespace {

// The polygon that this many views cut out is within 0.03% of the circle.
constexpr std::size_t kMostWindows = 128;
constexpr double kHounsfieldOfAir = -1000;

}  // namespace

Demand VolumeFinisher::DemandOf(const FdkPlan& plan) {
  return Demand::Buffers(std::min(plan.scan.windows.size(), kMostWindows) * sizeof(KernelMatrix));
}

VolumeFinisher::VolumeFinisher(Runtime& runtime, const FdkPlan& plan, const Region& slab)
    : runtime_(runtime), water_(plan.options.water) {
  const std::vector<Matrix34>& all = plan.scan.windows;
  if (all.empty()) return;
  Eigen::Vector3f::Map(centre_.s) = (CentreIndex(plan.volume) - ToEigen(slab.first)).cast<float>();
  const Eigen::Affine3d to_point = CentredIndexToPoint(plan.volume);
  std::vector<KernelMatrix> windows;
  for (std::size_t view = 0; view < all.size(); view += DivideUp(all.size(), kMostWindows)) {
    windows.push_back(ToKernelMatrix(Matrix34(all[view] * to_point.matrix())));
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
  const Tuning& tuning = runtime_.GetTuning();
  Kernel kernel(runtime_, Fdk::GetOpenCLSource(), BuildOptions(runtime_).Define("FINISH", true),
                "FinishVolume", RowGroup(tuning));
  InShortLaunches(runtime_, output.GetGrid().size, {1, kernel.Group()[1], 1}, windows + 1,
                  [&](const Region& part) {
                    kernel.Launch(RowItems(tuning, part.size), input, LayoutOf(input.Format()),
                                  output, LayoutOf(output.Format()), Int(part.first[1]),
                                  Int(part.first[2]), windows_, Int(windows), centre_,
                                  static_cast<cl_float>(water ? -kHounsfieldOfAir / *water : 1),
                                  static_cast<cl_float>(water ? kHounsfieldOfAir : 0));
                  });
}

}  // namespace voxcl
