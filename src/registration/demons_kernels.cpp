#include "registration/demons_kernels.h"

#include <voxcl/demons.h>

namespace voxcl {

DemonsKernels::DemonsKernels(Runtime& runtime, const Grid& fixed, const Grid& moving)
    : runtime_(runtime),
      grid_(fixed),
      sweep_items_(SweepItems(runtime.GetTuning(), fixed.size)),
      problem_(DescribeGrids(fixed, moving)),
      plan_({}, fixed.dimension),
      tallies_(runtime) {}

void DemonsKernels::Configure(const DemonsPlan& plan, bool tallies) {
  plan_ = plan;
  tallies_wanted_ = tallies;
  ApplyPlan(plan, grid_, problem_);
}

BuildOptions DemonsKernels::LayoutOptions() const {
  return BuildOptions(runtime_).Define("DIMENSION", grid_.dimension).Define("MARGIN", kPlaneMargin);
}

Kernel& DemonsKernels::Cached(const std::string& name, Finish finish, std::size_t radius,
                              const KernelSampler& sampler) {
  const BuildOptions options = SamplerOptions(runtime_, {}, sampler, grid_.VoxelCount())
                                   .Define("DIMENSION", grid_.dimension)
                                   .Define("FINISH", static_cast<int>(finish))
                                   .Define("GRADIENT", static_cast<int>(plan_.gradient))
                                   .Define("SEPARATE_UPDATE", plan_.KeepsUpdateApart())
                                   .Define("TALLY", tallies_wanted_)
                                   .Define("MARGIN", kPlaneMargin);
  const std::string program = options.Text() + std::to_string(radius);
  auto main = kernels_.find(kSmoothingPass + program);
  if (main == kernels_.end()) {
    const Kernel pass = SmoothingKernel(runtime_, Demons::GetOpenCLSource(), options, radius);
    main = kernels_.emplace(kSmoothingPass + program, pass).first;
  }
  const std::string key = name + program;
  if (const auto found = kernels_.find(key); found != kernels_.end()) return found->second;
  return kernels_.emplace(key, main->second.Sibling(name, SweepGroup(runtime_.GetTuning())))
      .first->second;
}

// The small kernels take the options of the main one, so that they share its program.
Kernel& DemonsKernels::BesideMain(const std::string& name, const KernelSampler& sampler) {
  const std::size_t radius = plan_.field.Radius();
  return Cached(name, plan_.IsClassic() ? Finish::kAddForce : Finish::kWarpMoving,
                radius > Smoothing::kLargestFusedRadius ? 0 : radius, sampler);
}

template <class... Arguments>
void DemonsKernels::LaunchPass(Kernel& kernel, const Size3& items, const PassBuffers& buffers,
                               const Arguments&... arguments) {
  kernel.Launch(items, problem_, buffers.fixed, buffers.moving, buffers.before, buffers.after,
                buffers.update, buffers.warped, tallies_.Storage(), arguments...);
}

template <class... Arguments>
void DemonsKernels::LaunchOverField(const char* name, const Arguments&... arguments) {
  BesideMain(name, MakeSampler({grid_})).Launch(sweep_items_, problem_.planes, arguments...);
}

void DemonsKernels::SmoothAndFinish(const Smoothing& smoothing, Finish finish,
                                    const PassBuffers& buffers) {
  StayInterruptible(runtime_, grid_.VoxelCount() * kSmoothingSteps);
  const std::size_t radius = smoothing.Radius();
  Kernel& kernel = radius > 0 ? Cached(kSmoothingPass, finish, radius, problem_.moving)
                              : BesideMain("FinishUnsmoothed", problem_.moving);
  const Size3 tiles = SmoothingItems(runtime_, grid_.size);
  if (tallies_wanted_ && finish == Finish::kAddForce)
    tallies_.For(kernel, radius > 0 ? tiles : sweep_items_);
  if (radius == 0) return LaunchPass(kernel, sweep_items_, buffers);
  LaunchPass(kernel, tiles, buffers, smoothing.ForKernel());
}

void DemonsKernels::ForceFromWarped(const PassBuffers& buffers) {
  Kernel& kernel = BesideMain("ForceFromWarped", problem_.moving);
  if (tallies_wanted_) tallies_.For(kernel, sweep_items_);
  LaunchPass(kernel, sweep_items_, buffers);
}

void DemonsKernels::AddUpdate(const Buffer& update, const Buffer& field) {
  LaunchOverField("AddUpdate", update, field);
}

void DemonsKernels::ComposeUpdate(const Buffer& update, float scale, bool square,
                                  const Buffer& field, const Buffer& result) {
  LaunchOverField("ComposeUpdate", MakeSampler({grid_}), ToVoxels(grid_), update, scale,
                  static_cast<cl_int>(square), field, result);
}

void DemonsKernels::MeasureUpdate(const Buffer& update) {
  Kernel& kernel = BesideMain("MeasureUpdate", problem_.moving);
  kernel.Launch(sweep_items_, problem_.planes, update, tallies_.For(kernel, sweep_items_));
}

void DemonsKernels::Import(const DeviceImage& field, const Buffer& working) {
  Sweep(runtime_, Demons::GetOpenCLSource(), LayoutOptions(), "ImportField", grid_.size,
        problem_.planes, field, LayoutOf(field.Format()), working);
}

void DemonsKernels::Export(const Buffer& working, const DeviceImage& field) {
  Sweep(runtime_, Demons::GetOpenCLSource(), LayoutOptions(), "ExportField", grid_.size,
        problem_.planes, working, field, LayoutOf(field.Format()));
}

}  // namespace voxcl
