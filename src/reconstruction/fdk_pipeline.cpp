#include "reconstruction/fdk_pipeline.h"

#include <algorithm>

#include "core/pieces.h"

namespace voxcl {

FdkPipeline::FdkPipeline(const FdkPlan& plan, const Batching& batching, const Region& slab,
                         const DeviceImage& voxels, Progress progress)
    : plan_(plan),
      batching_(batching),
      voxels_(voxels),
      runtime_(voxels.GetDevice().GetRuntime()),
      corrector_(runtime_, plan.correction, batching.band.pixels, plan.cross_axis),
      filtered_(runtime_, plan.scan.width, batching.band.lines, batching.views),
      backprojector_(plan.scan, filtered_, batching.band.first_line, voxels),
      filter_(runtime_, plan, batching, filtered_),
      finisher_(runtime_, plan, slab),
      batch_(AllocateBatch(PixelType::kFloat32)),
      progress_(runtime_, std::move(progress), plan.Views()) {
  if (!plan.blur.empty()) blur_.emplace(corrector_, batch_, plan.blur);
  while (landings_.size() < batching.landings)
    landings_.push_back({AllocateBatch(plan.stack.type)});
}

DeviceImage FdkPipeline::AllocateBatch(PixelType type) const {
  const Size3& size = batching_.band.pixels.size;
  return {voxels_.GetDevice(), ImageFormat{{{size[0], size[1], batching_.views}}, type}};
}

void FdkPipeline::Touch() {
  runtime_.Touch(batch_.Memory());
  if (blur_) runtime_.Touch(blur_->Blurred().Memory());
  for (const Landing& landing : landings_) runtime_.Touch(landing.views.Memory());
  runtime_.Finish();
}

template <class CorrectPortion>
void FdkPipeline::InPortions(std::size_t views, const CorrectPortion& correct) {
  for (std::size_t first = 0; first < views;) {
    const std::size_t count = std::min(views - first, batching_.views - (received_ - added_));
    correct(first, count);
    first += count;
    if (received_ - added_ == batching_.views || received_ == plan_.Views()) Backproject();
  }
}

void FdkPipeline::Add(const DeviceImage& views) {
  InPortions(views.GetGrid().size[2],
             [&](std::size_t first, std::size_t count) { Correct(views, first, count); });
}

void FdkPipeline::Add(const ImageSource& views) {
  InPortions(views.GetGrid().size[2], [&](std::size_t first, std::size_t count) {
    const Region box = Layers(batching_.band.pixels, 2, first, count);
    if (landings_.empty())
      return Correct(InputPiece(voxels_.GetDevice(), views, box).OnDevice(), 0, count);
    std::swap(landings_.front(), landings_.back());
    Landing& landing = landings_.front();
    runtime_.Wait(landing.used);
    Load(runtime_, views, box, landing.views.Memory());
    Correct(landing.views, 0, count);
    landing.used = runtime_.Mark();
  });
}

void FdkPipeline::Flush() {
  if (received_ > added_) Backproject();
}

DeviceImage FdkPipeline::Preview() {
  DeviceImage preview(voxels_.GetDevice(), voxels_.Format().Packed());
  if (added_ == 0) runtime_.FillWithZeros(preview.Memory(), preview.Format().Bytes());
  if (added_ == plan_.Views()) {
    finisher_.Copy(voxels_, preview);
  } else {
    finisher_.Finish(added_ == 0 ? preview : voxels_, preview);
  }
  return preview;
}

void FdkPipeline::Finish() {
  progress_.Finish();
  runtime_.Finish();
}

void FdkPipeline::Correct(const DeviceImage& stack, std::size_t first_slice, std::size_t count) {
  corrector_.Correct(stack, first_slice, count, batch_, received_ - added_);
  received_ += count;
}

void FdkPipeline::Backproject() {
  const std::size_t count = received_ - added_;
  filter_.Filter(blur_ ? blur_->Apply(batch_, count) : batch_, added_, count);
  backprojector_.Add(added_, count);
  added_ = received_;
  if (added_ == plan_.Views() && finisher_.ChangesVoxels()) finisher_.Finish(voxels_, voxels_);
  // Starts the device, while the host fetches the next views.
  runtime_.Mark();
  progress_.Queued(added_);
}

}  // namespace voxcl
