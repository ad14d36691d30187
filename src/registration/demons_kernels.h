#pragma once

#include <map>
#include <string>

#include "registration/demons_plan.h"
#include "registration/tallies.h"

namespace voxcl {

/// FINISH of kernels/registration/demons.cl.
enum class Finish { kStoreOnly, kAddForce, kWarpMoving };

/// The buffers of a pass. It uses only those that its kind needs.
struct PassBuffers {
  const Buffer& fixed;
  const Buffer& moving;
  const Buffer& before;
  const Buffer& after;
  const Buffer& update;
  const Buffer& warped;
};

/// Builds and launches the demons kernels for one pair of grids.
class DemonsKernels {
 public:
  DemonsKernels(Runtime& runtime, const Grid& fixed, const Grid& moving);

  /// For the launches that follow. `tallies` makes the force keep its totals.
  void Configure(const DemonsPlan& plan, bool tallies);

  [[nodiscard]] std::size_t ComponentPitch() const { return problem_.planes.component_pitch; }

  /// `smoothing` has no more than the fused radius, and may have none.
  void SmoothAndFinish(const Smoothing& smoothing, Finish finish, const PassBuffers& buffers);
  void ForceFromWarped(const PassBuffers& buffers);
  void AddUpdate(const Buffer& update, const Buffer& field);
  void ComposeUpdate(const Buffer& update, float scale, bool square, const Buffer& field,
                     const Buffer& result);
  void MeasureUpdate(const Buffer& update);
  void Import(const DeviceImage& field, const Buffer& working);
  void Export(const Buffer& working, const DeviceImage& field);

  /// Waits for the totals of the last force or measurement.
  Tally ReadTally() { return tallies_.Read()[0]; }

 private:
  [[nodiscard]] BuildOptions LayoutOptions() const;
  Kernel& Cached(const std::string& name, Finish finish, std::size_t radius,
                 const KernelSampler& sampler);
  Kernel& BesideMain(const std::string& name, const KernelSampler& sampler);

  template <class... Arguments>
  void LaunchPass(Kernel& kernel, const Size3& items, const PassBuffers& buffers,
                  const Arguments&... arguments);
  template <class... Arguments>
  void LaunchOverField(const char* name, const Arguments&... arguments);

  Runtime& runtime_;
  Grid grid_;
  Size3 sweep_items_;
  KernelProblem problem_;
  DemonsPlan plan_;
  bool tallies_wanted_ = false;
  std::map<std::string, Kernel> kernels_;
  Tallies tallies_;
};

}  // namespace voxcl
