#include <voxcl/fdk.h>

#include <algorithm>
#include <array>
#include <limits>
#include <optional>

#include "core/operands.h"
#include "core/paced_progress.h"
#include "core/require.h"
#include "core/transfer.h"
#include "reconstruction/backprojector.h"
#include "reconstruction/ramp_filter.h"

namespace voxcl {
namespace {

constexpr const char* kProjections = "the projection stack";

ImageView Slices(const ImageView& stack, std::size_t first, std::size_t count) {
  ImageView part = stack;
  part.format.grid.size[2] = count;
  part.data = static_cast<const std::byte*>(stack.data) + first * stack.format.SlicePitch();
  return part;
}

}  // namespace

/// Filters views into a batch as they arrive, and backprojects the batch whenever it is full.
class FdkStream::Pipeline {
 public:
  Pipeline(const Fdk& fdk, const ImageFormat& detector, const DeviceImage& volume)
      : device_(fdk.device_),
        runtime_(device_.GetRuntime()),
        detector_(detector.Packed()),
        volume_(volume),
        plan_(PlanScan(fdk.geometry_, detector.grid, fdk.options_)),
        batch_(runtime_, plan_),
        backprojector_(plan_, batch_, volume),
        filter_(runtime_, plan_, detector.type, fdk.options_, batch_),
        progress_(runtime_, fdk.options_.progress, plan_.lines.size()) {}

  void Add(const DeviceImage& stack) {
    RequireViews(stack.Format());
    RequireInput(device_, stack, kProjections);
    RequireOutput(device_, volume_, volume_.Format(), "the volume", {&stack});
    InPortions(stack.GetGrid().size[2],
               [&](std::size_t first, std::size_t count) { Filter(stack, first, count); });
  }

  void Add(const ImageView& stack) {
    RequireHostImage(stack.format, stack.data, kProjections);
    RequireViews(stack.format);
    InPortions(stack.format.grid.size[2], [&](std::size_t first, std::size_t count) {
      const ImageView portion = Slices(stack, first, count);
      if (UsesHostMemory(runtime_)) {
        Filter(HostOperand(device_, portion, kProjections).OnDevice(), 0, count);
      } else {
        UploadAndFilter(portion);
      }
    });
  }

  void Finish() {
    Require(filtered_ == plan_.lines.size(), "the geometry has {} views, but only {} were given",
            plan_.lines.size(), filtered_);
    progress_.Finish();
    const std::optional<std::size_t> bad = filter_.FirstBadView();
    Require(!bad, "view {} has a pixel that is infinite or not a number", bad.value_or(0));
  }

 private:
  /// Raw views on the device. One landing area is filled while the other one's views are used.
  struct Landing {
    std::optional<DeviceImage> views;
    compute::event used;
  };

  void RequireViews(const ImageFormat& stack) const {
    const std::size_t count = stack.grid.size[2];
    ImageFormat expected{detector_.grid, detector_.type};
    expected.grid.size[2] = count;
    RequireShape(stack, expected, kProjections);
    Require(stack.RowPitch() / SizeOf(stack.type) * stack.grid.size[1] <=
                std::numeric_limits<cl_int>::max(),
            "a row pitch of {} bytes makes one view too large to address", stack.RowPitch());
    Require(filtered_ + count <= plan_.lines.size(), "the geometry has {} views, but {} were given",
            plan_.lines.size(), filtered_ + count);
  }

  template <class FilterPortion>
  void InPortions(std::size_t views, FilterPortion&& filter) {
    for (std::size_t first = 0; first < views;) {
      const std::size_t count = std::min(views - first, batch_.capacity - (filtered_ - added_));
      filter(first, count);
      first += count;
      if (filtered_ - added_ == batch_.capacity || filtered_ == plan_.lines.size()) Backproject();
    }
  }

  void UploadAndFilter(const ImageView& portion) {
    std::swap(landings_[0], landings_[1]);
    Landing& landing = landings_[0];
    if (!landing.views) {
      ImageFormat format = detector_;
      format.grid.dimension = 3;
      format.grid.size[2] = batch_.capacity;
      landing.views.emplace(device_, format);
    }
    runtime_.Wait(landing.used);
    Transfer::Of(runtime_).Upload(portion, landing.views->Memory());
    Filter(*landing.views, 0, portion.format.grid.size[2]);
    landing.used = runtime_.Mark();
  }

  void Filter(const DeviceImage& stack, std::size_t first_slice, std::size_t count) {
    filter_.Filter(stack, {first_slice, filtered_, filtered_ - added_, count});
    filtered_ += count;
  }

  void Backproject() {
    backprojector_.Add(added_, filtered_ - added_);
    added_ = filtered_;
    // Starts the device, while the host fetches the next views.
    runtime_.Mark();
    progress_.Queued(added_);
  }

  Device device_;
  Runtime& runtime_;
  ImageFormat detector_;
  DeviceImage volume_;
  ScanPlan plan_;
  FilteredViews batch_;
  Backprojector backprojector_;
  RampFilter filter_;
  PacedProgress progress_;
  std::array<Landing, 2> landings_;
  std::size_t filtered_ = 0;
  std::size_t added_ = 0;
};

FdkStream::FdkStream(const Fdk& fdk, const ImageFormat& detector, const DeviceImage& volume) {
  detector.Validate();
  RequireOutput(fdk.device_, volume, {volume.GetGrid()}, "the volume");
  RequireInput(fdk.device_, volume, "the volume");
  pipeline_ = std::make_unique<Pipeline>(fdk, detector, volume);
}

FdkStream::~FdkStream() = default;

void FdkStream::Add(const ImageView& views) { pipeline_->Add(views); }

void FdkStream::Add(const DeviceImage& views) { pipeline_->Add(views); }

void FdkStream::Finish() { pipeline_->Finish(); }

}  // namespace voxcl
