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
  RequireConeBeam(geometry_);
  Require(options_.hann >= 0, "the Hann cut-off is {}, but must be 0 (off) or more", options_.hann);
  const double i0 = options_.i0.value_or(1);
  Require(std::isfinite(i0) && i0 >= 1,
          "i0 is {}, but must be the intensity that a pixel reads through air, at least 1", i0);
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
