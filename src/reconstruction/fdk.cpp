#include <voxcl/fdk.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/pieces.h"
#include "core/require.h"
#include "core/shared_progress.h"
#include "reconstruction/fdk_pipeline.h"
#include "reconstruction/slabs.h"
#include "reconstruction/view_frame.h"

namespace voxcl {
namespace {

constexpr const char* kProjections = "the projection stack";
constexpr const char* kVolume = "the volume";

void RequireStack(const ImageFormat& stack, std::size_t views) {
  Require(stack.grid.size[2] == views, "the geometry has {} views, but there are {} projections",
          views, stack.grid.size[2]);
  RequireComponents(stack, kProjections);
}

template <class Value, class Combine>
void CombineInto(std::vector<Value>& values, const std::vector<Value>& others, Combine combine) {
  values.resize(std::max(values.size(), others.size()));
  std::transform(others.begin(), others.end(), values.begin(), values.begin(), combine);
}

}  // namespace

std::size_t FdkReport::RepairedPixels() const {
  return std::accumulate(repairs.begin(), repairs.end(), std::size_t{0});
}

void FdkReport::Merge(const FdkReport& other) {
  CombineInto(slabs, other.slabs, std::plus<>());
  bytes_read += other.bytes_read;
  CombineInto(repairs, other.repairs,
              [](std::uint64_t a, std::uint64_t b) { return std::max(a, b); });
}

Fdk::Fdk(Device device, ScanGeometry geometry, FdkOptions options)
    : Fdk(std::vector{std::move(device)}, std::move(geometry), std::move(options)) {}

Fdk::Fdk(std::vector<Device> devices, ScanGeometry geometry, FdkOptions options)
    : devices_(std::move(devices)), geometry_(std::move(geometry)), options_(std::move(options)) {
  Require(!devices_.empty(), "a reconstruction needs a device");
  RequireUsable(geometry_);
  Require(options_.cut_off > 0, "the window's cut-off is {}, but must be above 0",
          options_.cut_off);
  Require(options_.hann_y >= 0, "the cut-off along the axis is {}, but must be 0 (off) or more",
          options_.hann_y);
  Require(options_.pad >= 0 && options_.pad <= 1, "the padding is {}, but must be from 0 to 1",
          options_.pad);
  Require(options_.short_scan_gap >= 0, "the short-scan gap is {}, but must be 0 or more",
          options_.short_scan_gap);
  const double water = options_.water.value_or(1);
  Require(std::isfinite(water) && water > 0, "water's attenuation is {}, but must be above 0",
          water);
}

ScanKind Fdk::Classify(const Grid& detector) const {
  ImageFormat{detector}.Validate();
  return PlanScan(geometry_, detector, options_).kind;
}

DeviceImage Fdk::Run(const DeviceImage& projections, const Grid& volume) const {
  DeviceImage result(devices_.front(), ImageFormat{volume});
  Run(projections, result);
  return result;
}

void Fdk::Run(const DeviceImage& projections, const DeviceImage& volume) const {
  const Device& device = devices_.front();
  RequireStack(projections.Format(), geometry_.size());
  RequireInput(device, projections, kProjections);
  RequireOutput(device, volume, {volume.GetGrid()}, kVolume, {&projections});
  RequireInput(device, volume, kVolume);
  const FdkPlan plan(geometry_, projections.Format(), volume.GetGrid(), options_);
  SharedProgress progress(options_.progress, plan.Views(), 1, 1);
  WithResidentVolume(device.GetRuntime(), plan, 0, [&](const Batching& batching) {
    FdkPipeline pipeline(plan, batching, plan.volume.Whole(), volume, progress.OfPiece(0, 0, 1));
    pipeline.Add(projections);
    pipeline.Finish();
  });
}

Image Fdk::Run(const ImageView& projections, const Grid& volume) const {
  Image result({volume});
  Run(projections, result.MutableView());
  return result;
}

void Fdk::Run(const ImageView& projections, const MutableImageView& volume) const {
  Run(SourceOf(projections, kProjections), TargetOf(volume, kVolume));
}

FdkReport Fdk::Run(const ImageSource& projections, const ImageTarget& volume,
                   const std::optional<Region>& part) const {
  const Grid& grid = volume.GetGrid();
  RequireStack(projections.Format(), geometry_.size());
  RequireShape(volume.Format(), {grid}, kVolume);
  const FdkPlan plan(geometry_, projections.Format(), grid, options_);
  if (part) RequireWithin(*part, grid.size);
  return ReconstructInSlabs(devices_, plan, projections, volume, part.value_or(grid.Whole()));
}

}  // namespace voxcl
