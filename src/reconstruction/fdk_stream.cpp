#include <voxcl/fdk.h>

#include <numeric>
#include <optional>

#include "core/pieces.h"
#include "core/require.h"
#include "reconstruction/fdk_pipeline.h"

namespace voxcl {
namespace {

constexpr const char* kProjections = "the projection stack";
constexpr const char* kVolume = "the volume";

}  // namespace

struct FdkStream::State {
  void RequireViews(const ImageFormat& stack) const {
    const std::size_t count = stack.grid.size[2];
    ImageFormat expected{plan.stack.grid, plan.stack.type};
    expected.grid.size[2] = count;
    RequireShape(stack, expected, kProjections);
    Require(Intact().Received() + count <= plan.Views(),
            "the geometry has {} views, but {} were given", plan.Views(),
            pipeline->Received() + count);
  }

  /// After a failure or an interruption, some views may be in the volume in part.
  [[nodiscard]] FdkPipeline& Intact() const {
    Require(!broken, "an earlier call did not finish, so this reconstruction cannot go on");
    return *pipeline;
  }

  template <class Work>
  void Advance(const Work& work) {
    FdkPipeline& intact = Intact();
    broken = true;
    work(intact);
    broken = false;
  }

  FdkPlan plan;
  DeviceImage volume;
  std::unique_ptr<FdkPipeline> pipeline;
  bool broken = false;
};

// Views do not come twice, so this is the only time at which the work can be planned again.
FdkStream::FdkStream(const Fdk& fdk, const ImageFormat& detector, const DeviceImage& volume) {
  const Device& device = fdk.devices_.front();
  detector.Validate();
  RequireOutput(device, volume, {volume.GetGrid()}, kVolume);
  RequireInput(device, volume, kVolume);
  state_ = std::make_unique<State>(
      State{{fdk.geometry_, detector, volume.GetGrid(), fdk.options_}, volume});
  const FdkPlan& plan = state_->plan;
  Runtime& runtime = device.GetRuntime();
  WithResidentVolume(runtime, plan, LandingsFor(runtime, true), [&](const Batching& batching) {
    auto pipeline = std::make_unique<FdkPipeline>(plan, batching, plan.volume.Whole(), volume,
                                                  plan.options.progress);
    pipeline->Touch();
    state_->pipeline = std::move(pipeline);
  });
}

FdkStream::~FdkStream() = default;

void FdkStream::Add(const ImageView& views) { Add(SourceOf(views, kProjections)); }

void FdkStream::Add(const ImageSource& views) {
  state_->RequireViews(views.Format());
  state_->Advance([&](FdkPipeline& pipeline) { pipeline.Add(views); });
}

void FdkStream::Add(const DeviceImage& views) {
  const DeviceImage& volume = state_->volume;
  state_->RequireViews(views.Format());
  RequireInput(volume.GetDevice(), views, kProjections);
  RequireOutput(volume.GetDevice(), volume, volume.Format(), kVolume, {&views});
  state_->Advance([&](FdkPipeline& pipeline) { pipeline.Add(views); });
}

DeviceImage FdkStream::Preview() {
  state_->Advance([](FdkPipeline& pipeline) { pipeline.Flush(); });
  return state_->pipeline->Preview();
}

void FdkStream::Finish() {
  Require(state_->Intact().Received() == state_->plan.Views(),
          "the geometry has {} views, but only {} were given", state_->plan.Views(),
          state_->pipeline->Received());
  state_->pipeline->Finish();
}

ScanKind FdkStream::Kind() const { return state_->plan.scan.kind; }

std::size_t FdkStream::RepairedPixels() {
  const std::vector<cl_uint> repairs = state_->pipeline->Repairs();
  return std::accumulate(repairs.begin(), repairs.end(), std::size_t{0});
}

}  // namespace voxcl
