#include <voxcl/fdk.h>

#include <algorithm>
#include <array>
#include <optional>

#include "core/operands.h"
#include "core/paced_progress.h"
#include "core/require.h"
#include "core/transfer.h"
#include "reconstruction/backprojector.h"
#include "reconstruction/corrector.h"
#include "reconstruction/ramp_filter.h"
#include "reconstruction/volume_finisher.h"

namespace voxcl {
namespace {

constexpr const char* kProjections = "the projection stack";

}  // namespace

/// Corrects views into a batch as they arrive. A full batch is filtered and backprojected.
class FdkStream::Pipeline {
 public:
  Pipeline(const Fdk& fdk, const ImageFormat& detector, const DeviceImage& volume)
      : device_(fdk.device_),
        runtime_(device_.GetRuntime()),
        detector_(detector.Packed()),
        volume_(volume),
        plan_(PlanScan(fdk.geometry_, detector.grid, fdk.options_)),
        corrector_(device_, detector_, fdk.options_.correction),
        filtered_(runtime_, plan_),
        backprojector_(plan_, filtered_, volume),
        filter_(runtime_, plan_, fdk.options_, filtered_),
        finisher_(runtime_, plan_, volume.GetGrid(), fdk.options_),
        batch_(AllocateBatch(PixelType::kFloat32)),
        progress_(runtime_, fdk.options_.progress, plan_.lines.size()) {
    if (fdk.options_.hann_y > 0) {
      blur_.emplace(corrector_, batch_, plan_.lines.front().transposed != 0 ? 0 : 1,
                    fdk.options_.hann_y);
    }
  }

  void Add(const DeviceImage& stack) {
    RequireViews(stack.Format());
    RequireInput(device_, stack, kProjections);
    RequireOutput(device_, volume_, volume_.Format(), "the volume", {&stack});
    InPortions(stack.GetGrid().size[2],
               [&](std::size_t first, std::size_t count) { Correct(stack, first, count); });
  }

  void Add(const ImageView& stack) {
    RequireHostImage(stack.format, stack.data, kProjections);
    RequireViews(stack.format);
    InPortions(stack.format.grid.size[2], [&](std::size_t first, std::size_t count) {
      const ImageView portion = stack.Slices(first, count);
      if (UsesHostMemory(runtime_)) {
        Correct(HostOperand(device_, portion, kProjections).OnDevice(), 0, count);
      } else {
        UploadAndCorrect(portion);
      }
    });
  }

  DeviceImage Preview() {
    if (received_ > added_) Backproject();
    DeviceImage preview(device_, volume_.Format().Packed());
    if (added_ == 0) runtime_.FillWithZeros(preview.Memory(), preview.Format().Bytes());
    if (added_ == plan_.lines.size()) {
      finisher_.Copy(volume_, preview);
    } else {
      finisher_.Finish(added_ == 0 ? preview : volume_, preview);
    }
    return preview;
  }

  void Finish() {
    Require(received_ == plan_.lines.size(), "the geometry has {} views, but only {} were given",
            plan_.lines.size(), received_);
    progress_.Finish();
    runtime_.Finish();
  }

  [[nodiscard]] ScanKind Kind() const { return plan_.kind; }
  std::size_t RepairedPixels() { return corrector_.RepairedPixels(); }

 private:
  /// Raw views on the device. One landing area is filled while the other one's views are used.
  struct Landing {
    std::optional<DeviceImage> views;
    compute::event used;
  };

  [[nodiscard]] DeviceImage AllocateBatch(PixelType type) const {
    const Size3& size = detector_.grid.size;
    return {device_, ImageFormat{{{size[0], size[1], filtered_.capacity}}, type}};
  }

  void RequireViews(const ImageFormat& stack) const {
    const std::size_t count = stack.grid.size[2];
    ImageFormat expected{detector_.grid, detector_.type};
    expected.grid.size[2] = count;
    RequireShape(stack, expected, kProjections);
    Require(received_ + count <= plan_.lines.size(), "the geometry has {} views, but {} were given",
            plan_.lines.size(), received_ + count);
  }

  template <class CorrectPortion>
  void InPortions(std::size_t views, CorrectPortion&& correct) {
    for (std::size_t first = 0; first < views;) {
      const std::size_t count = std::min(views - first, filtered_.capacity - (received_ - added_));
      correct(first, count);
      first += count;
      if (received_ - added_ == filtered_.capacity || received_ == plan_.lines.size())
        Backproject();
    }
  }

  void UploadAndCorrect(const ImageView& portion) {
    std::swap(landings_[0], landings_[1]);
    Landing& landing = landings_[0];
    if (!landing.views) landing.views = AllocateBatch(detector_.type);
    runtime_.Wait(landing.used);
    Transfer::Of(runtime_).Upload(portion, landing.views->Memory());
    Correct(*landing.views, 0, portion.format.grid.size[2]);
    landing.used = runtime_.Mark();
  }

  void Correct(const DeviceImage& stack, std::size_t first_slice, std::size_t count) {
    corrector_.Correct(stack, first_slice, count, batch_, received_ - added_);
    received_ += count;
  }

  void Backproject() {
    const std::size_t count = received_ - added_;
    filter_.Filter(blur_ ? blur_->Apply(batch_, count) : batch_, added_, count);
    backprojector_.Add(added_, count);
    added_ = received_;
    if (added_ == plan_.lines.size() && finisher_.ChangesVoxels())
      finisher_.Finish(volume_, volume_);
    // Starts the device, while the host fetches the next views.
    runtime_.Mark();
    progress_.Queued(added_);
  }

  Device device_;
  Runtime& runtime_;
  ImageFormat detector_;
  DeviceImage volume_;
  ScanPlan plan_;
  Corrector corrector_;
  FilteredViews filtered_;
  Backprojector backprojector_;
  RampFilter filter_;
  VolumeFinisher finisher_;
  DeviceImage batch_;
  std::optional<AxialBlur> blur_;
  PacedProgress progress_;
  std::array<Landing, 2> landings_;
  std::size_t received_ = 0;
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

DeviceImage FdkStream::Preview() { return pipeline_->Preview(); }

void FdkStream::Finish() { pipeline_->Finish(); }

ScanKind FdkStream::Kind() const { return pipeline_->Kind(); }

std::size_t FdkStream::RepairedPixels() { return pipeline_->RepairedPixels(); }

}  // namespace voxcl
