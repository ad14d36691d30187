#include <voxcl/centroid.h>

#include <algorithm>
#include <cmath>
#include <mutex>

#include "core/operands.h"
#include "core/require.h"
#include "measure/frames.h"
#include "measure/spot_kernel.h"

namespace voxcl {
namespace {

constexpr const char* kFrames = "the frame";

}  // namespace

const char* Name(SpotStatus status) {
  constexpr std::array kNames{"ok", "clipped", "bad_pixels", "empty", "off_image", "lost"};
  return kNames.at(static_cast<std::size_t>(status));
}

struct Centroider::State {
  State(Device device, std::vector<PixelPoint> references, CentroidOptions options)
      : device(std::move(device)), references(std::move(references)), options(std::move(options)) {}

  void Prepare(const ImageFormat& frames) {
    RequireFrames(frames, options);
    if (kernel && kernel->Fits(frames)) return;
    staged.reset();
    kernel.emplace(device, references, options, frames);
  }

  /// A device image with room for `frames`, which is kept from one call to the next.
  const DeviceImage& RoomFor(const ImageFormat& frames) {
    if (!staged || staged->GetGrid().size[2] < frames.grid.size[2])
      staged.emplace(device, frames.Packed());
    return *staged;
  }

  /// Calls measure(first frame, frames, their spots) for each batch.
  template <class Measure>
  void InBatches(const ImageFormat& frames, std::vector<Spot>& spots, const Measure& measure) {
    const std::scoped_lock lock(mutex);
    Prepare(frames);
    const std::size_t count = frames.grid.size[2];
    spots.resize(references.size() * count);
    for (std::size_t first = 0; first < count; first += kernel->Batch()) {
      measure(first, std::min(kernel->Batch(), count - first), &spots[first * references.size()]);
    }
  }

  Device device;
  std::vector<PixelPoint> references;
  CentroidOptions options;
  std::mutex mutex;
  std::optional<SpotKernel> kernel;
  std::optional<DeviceImage> staged;
};

Centroider::Centroider(const Device& device, std::vector<PixelPoint> references,
                       CentroidOptions options) {
  RequireUsable(device, options);
  Require(!references.empty(), "there are no reference positions");
  for (std::size_t spot = 0; spot < references.size(); ++spot) {
    Require(AllFinite(references[spot]), "reference {} is not finite", spot);
  }
  Require(options.window.size() <= 1 || options.window.size() == references.size(),
          "there are {} window sizes for {} references; give one, or one for each",
          options.window.size(), references.size());
  state_ = std::make_shared<State>(device, std::move(references), std::move(options));
}

std::vector<Spot> Centroider::Run(const DeviceImage& frames) const {
  std::vector<Spot> spots;
  Run(frames, spots);
  return spots;
}

std::vector<Spot> Centroider::Run(const ImageView& frames) const {
  std::vector<Spot> spots;
  Run(frames, spots);
  return spots;
}

void Centroider::Run(const DeviceImage& frames, std::vector<Spot>& spots) const {
  RequireInput(state_->device, frames, kFrames);
  state_->InBatches(frames.Format(), spots, [&](std::size_t first, std::size_t count, Spot* found) {
    state_->kernel->Measure(frames, first, count, found);
  });
}

void Centroider::Run(const ImageView& frames, std::vector<Spot>& spots) const {
  RequireHostImage(frames.format, frames.data, kFrames);
  const Device& device = state_->device;
  state_->InBatches(frames.format, spots, [&](std::size_t first, std::size_t count, Spot* found) {
    const ImageView batch = frames.Slices(first, count);
    if (UsesHostMemory(device.GetRuntime()))
      return state_->kernel->Measure(HostOperand(device, batch, kFrames).OnDevice(), 0, count,
                                     found);
    const DeviceImage& staged = state_->RoomFor(batch.format);
    const QueuedUpload upload(device.GetRuntime(), batch, staged.Memory());
    state_->kernel->Measure(staged, 0, count, found);
  });
}

}  // namespace voxcl
