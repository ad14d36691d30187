#include "measure/selected.h"

#include <voxcl/error.h>

#include <utility>

namespace voxcl {

Selected::Selected(Device device, AnyImage image, const Selection& selection)
    : device_(std::move(device)),
      image_(std::move(image)),
      mask_(selection.mask),
      region_(selection.region.value_or(FormatOf(image_).grid.Whole())) {}

void Selected::ForEach(const std::function<void(const Box&)>& visit) const {
  // For the partial results, which are far fewer than the voxels.
  constexpr std::uint64_t kResultsDivisor = 8;
  Runtime& runtime = GetRuntime();
  if (whole_) {
    try {
      return visit(*whole_);
    } catch (const OutOfMemory&) {
      whole_.reset();
    }
  }
  const auto demand = [&](const Region& region, const Allowance& /*allowance*/) {
    Demand boxes = AnyPiece::DemandOf(runtime, image_, region);
    if (mask_) boxes = boxes + AnyPiece::DemandOf(runtime, *mask_, region);
    boxes.total += boxes.total / kResultsDivisor;
    return boxes;
  };
  const auto run = [&](const Region& region, const Allowance& /*allowance*/) {
    Box box{region, AnyPiece::Of(device_, image_, region)};
    if (mask_) box.mask = AnyPiece::Of(device_, *mask_, region);
    visit(box);
    if (region == region_) whole_ = box;
  };
  Backlog(region_).WorkThrough(runtime, {"measuring the image", demand, run});
}

}  // namespace voxcl
