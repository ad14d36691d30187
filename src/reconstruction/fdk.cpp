#include <voxcl/fdk.h>

#include <cmath>

#include "core/operands.h"
#include "core/require.h"
#include "reconstruction/view_frame.h"

namespace voxcl {
namespace {

template <class Stack>
void Reconstruct(const Fdk& fdk, std::size_t views, const Stack& projections,
                 const ImageFormat& format, const DeviceImage& volume) {
  Require(format.grid.size[2] == views, "the geometry has {} views, but there are {} projections",
          views, format.grid.size[2]);
  FdkStream stream(fdk, format, volume);
  stream.Add(projections);
  stream.Finish();
}

}  // namespace

Fdk::Fdk(Device device, ScanGeometry geometry, FdkOptions options)
    : device_(std::move(device)), geometry_(std::move(geometry)), options_(std::move(options)) {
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

DeviceImage Fdk::Run(const DeviceImage& projections, const Grid& volume) const {
  DeviceImage result(device_, ImageFormat{volume});
  Run(projections, result);
  return result;
}

void Fdk::Run(const DeviceImage& projections, const DeviceImage& volume) const {
  Reconstruct(*this, geometry_.size(), projections, projections.Format(), volume);
}

Image Fdk::Run(const ImageView& projections, const Grid& volume) const {
  Image result({volume});
  Run(projections, result.MutableView());
  return result;
}

void Fdk::Run(const ImageView& projections, const MutableImageView& volume) const {
  const HostOperand target(device_, volume, "the volume");
  Reconstruct(*this, geometry_.size(), projections, projections.format, target.OnDevice());
  target.Deliver();
}

}  // namespace voxcl
