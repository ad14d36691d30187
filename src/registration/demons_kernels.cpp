#include "registration/demons_kernels.h"

#include <voxcl/demons.h>

#include <algorithm>
#include <utility>

namespace voxcl {
namespace {

constexpr const char* kIteration = "DemonsIteration";
constexpr const char* kMerge = "MergeTallies";

// STRIP of kernels/registration/demons.cl.
constexpr std::size_t kStrip = 256;

// Tallies are merged into this many, and those into so few that the host can add them up.
constexpr std::size_t kMergedTallies = 16384;
constexpr std::size_t kFinalTallies = 512;

}  // namespace

DemonsKernels::DemonsKernels(Runtime& runtime, const Grid& fixed, const Grid& moving)
    : runtime_(runtime),
      grid_(fixed),
      sweep_items_(SweepItems(runtime.GetTuning(), fixed.size)),
      problem_(DescribeGrids(fixed, moving)),
      plan_({}, fixed.dimension) {}

void DemonsKernels::Configure(const DemonsPlan& plan, bool tallies) {
  plan_ = plan;
  tallies_wanted_ = tallies;
  ApplyPlan(plan, grid_, problem_);
}

BuildOptions DemonsKernels::Options(Finish finish, std::size_t radius,
                                    const KernelSampler& sampler) const {
  const Tuning& tuning = runtime_.GetTuning();
  return SamplerOptions(runtime_, {}, sampler, grid_.VoxelCount())
      .Define("DIMENSION", grid_.dimension)
      .Define("FINISH", static_cast<int>(finish))
      .Define("RADIUS", radius)
      .Define("GRADIENT", static_cast<int>(plan_.gradient))
      .Define("SEPARATE_UPDATE", plan_.KeepsUpdateApart())
      .Define("TALLY", tallies_wanted_)
      .Define("MARGIN", kDemonsMargin)
      .Define("STRIP", kStrip)
      .Define("ROWS", tuning.demons_rows)
      .Define("SLICES", tuning.demons_slices);
}

BuildOptions DemonsKernels::LayoutOptions() const {
  return BuildOptions(runtime_)
      .Define("DIMENSION", grid_.dimension)
      .Define("MARGIN", kDemonsMargin);
}

// The small kernels take the options of the main one, so that they share its program.
BuildOptions DemonsKernels::MainOptions(const KernelSampler& sampler) const {
  const std::size_t radius = plan_.field.Radius();
  return Options(plan_.IsClassic() ? Finish::kAddForce : Finish::kWarpMoving,
                 radius > Smoothing::kLargestFusedRadius ? 0 : radius, sampler);
}

Kernel& DemonsKernels::Cached(const std::string& name, const BuildOptions& options) {
  const Tuning& tuning = runtime_.GetTuning();
  auto main = kernels_.find(kIteration + options.Text());
  if (main == kernels_.end()) {
    const Size3 tile{tuning.demons_group_x, tuning.demons_group_y, 1};
    const Kernel tiled =
        Kernel::Tiled(runtime_, Demons::GetOpenCLSource(), options, kIteration, tile);
    main = kernels_.emplace(kIteration + options.Text(), tiled).first;
  }
  const std::string key = name + options.Text();
  if (const auto found = kernels_.find(key); found != kernels_.end()) return found->second;
  const Size3 group = name == kMerge ? Size3{64, 1, 1} : SweepGroup(tuning);
  return kernels_.emplace(key, main->second.Sibling(name, group)).first->second;
}

const Buffer& DemonsKernels::TalliesFor(const Kernel& kernel, const Size3& items) {
  const Size3 launched = kernel.InWholeGroups(items);
  tally_count_ = launched[0] * launched[1] * launched[2];
  if (tally_count_ > tally_capacity_) {
    tallies_ = runtime_.Allocate(tally_count_ * sizeof(cl_float4), "demons' statistics");
    tally_capacity_ = tally_count_;
  }
  return tallies_;
}

template <class... Arguments>
void DemonsKernels::LaunchPass(Kernel& kernel, const Size3& items, const PassBuffers& buffers,
                               const Arguments&... arguments) {
  kernel.Launch(items, problem_, buffers.fixed, buffers.moving, buffers.before, buffers.after,
                buffers.update, buffers.warped, tallies_, arguments...);
}

template <class... Arguments>
void DemonsKernels::LaunchOverField(const char* name, const Arguments&... arguments) {
  Cached(name, MainOptions(MakeSampler({grid_})))
      .Launch(sweep_items_, problem_.planes, arguments...);
}

void DemonsKernels::SmoothAndFinish(const Smoothing& smoothing, Finish finish,
                                    const PassBuffers& buffers) {
  const Tuning& tuning = runtime_.GetTuning();
  const std::size_t radius = smoothing.Radius();
  Kernel& kernel = radius > 0 ? Cached(kIteration, Options(finish, radius, problem_.moving))
                              : Cached("FinishUnsmoothed", MainOptions(problem_.moving));
  const Size3 tiles{DivideUp(grid_.size[0], tuning.gpu_style ? 1 : kStrip),
                    DivideUp(grid_.size[1], tuning.demons_rows),
                    DivideUp(grid_.size[2], tuning.demons_slices)};
  if (tallies_wanted_ && finish == Finish::kAddForce)
    TalliesFor(kernel, radius > 0 ? tiles : sweep_items_);
  if (radius == 0) return LaunchPass(kernel, sweep_items_, buffers);
  LaunchPass(kernel, tiles, buffers, smoothing.ForKernel());
}

void DemonsKernels::ForceFromWarped(const PassBuffers& buffers) {
  Kernel& kernel = Cached("ForceFromWarped", MainOptions(problem_.moving));
  if (tallies_wanted_) TalliesFor(kernel, sweep_items_);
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
  Kernel& kernel = Cached("MeasureUpdate", MainOptions(problem_.moving));
  kernel.Launch(sweep_items_, problem_.planes, update, TalliesFor(kernel, sweep_items_));
}

void DemonsKernels::Import(const DeviceImage& field, const Buffer& working) {
  Sweep(runtime_, Demons::GetOpenCLSource(), LayoutOptions(), "ImportField", grid_.size,
        problem_.planes, field, LayoutOf(field.Format()), working);
}

void DemonsKernels::Export(const Buffer& working, const DeviceImage& field) {
  Sweep(runtime_, Demons::GetOpenCLSource(), LayoutOptions(), "ExportField", grid_.size,
        problem_.planes, working, field, LayoutOf(field.Format()));
}

// Each merge overwrites what the one before it read.
Tally DemonsKernels::ReadTally() {
  const Buffer* newest = &tallies_;
  const Buffer* other = &merged_;
  std::size_t count = tally_count_;
  for (const std::size_t fewer : {kMergedTallies, kFinalTallies}) {
    if (count <= fewer) continue;
    if (merged_.Memory() == nullptr) {
      merged_ = runtime_.Allocate(kMergedTallies * sizeof(cl_float4), "demons' statistics");
    }
    Cached(kMerge, MainOptions(problem_.moving))
        .Launch({fewer, 1, 1}, *newest, static_cast<cl_long>(count), *other);
    std::swap(newest, other);
    count = fewer;
  }
  std::vector<cl_float4> parts(count);
  runtime_.Read(newest->Memory(), parts.data(), count * sizeof(cl_float4));
  Tally total;
  for (const cl_float4& part : parts) {
    total.squared_difference += part.s[0];
    total.squared_change += part.s[1];
    total.count += part.s[2];
    total.largest_squared_change = std::max<double>(total.largest_squared_change, part.s[3]);
  }
  return total;
}

}  // namespace voxcl
