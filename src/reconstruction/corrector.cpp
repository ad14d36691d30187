#include "reconstruction/corrector.h"

#include <voxcl/fdk.h>

#include "core/pieces.h"
#include "core/pixel_traits.h"

namespace voxcl {
namespace {

BuildOptions OptionsFor(const Runtime& runtime, const CorrectionPlan& plan) {
  const PixelTraits& traits = TraitsOf(plan.type);
  return BuildOptions(runtime)
      .Define("RAW", traits.kernel_name)
      .Define("RAW_HIGHEST", traits.integer ? fmt::format("{:.1f}f", traits.highest) : "INFINITY")
      .Define("COUNTS", plan.counts)
      .Define("MAPS", plan.maps.has_value());
}

Size3 ItemsFor(const DeviceImage& views, std::size_t count) {
  const Size3& size = views.GetGrid().size;
  return RowItems(views.GetDevice().GetRuntime().GetTuning(), {size[0], size[1], count});
}

Region InMaps(const Image& maps, Region pixels) {
  pixels.first[2] = 0;
  pixels.size[2] = maps.GetGrid().size[2];
  return pixels;
}

}  // namespace

Demand Corrector::DemandOf(const CorrectionPlan& plan, const Region& pixels) {
  return Demand::Buffers(plan.maps ? PackedBytes(plan.maps->Format(), InMaps(*plan.maps, pixels))
                                   : 0) +
         Demand::Buffers(std::max(pixels.size[0], pixels.size[1]) * sizeof(cl_uint)) +
         Demand::Buffers(plan.polynomial.size() * sizeof(cl_float));
}

Corrector::Corrector(Runtime& runtime, const CorrectionPlan& plan, const Region& pixels,
                     std::size_t cross_axis)
    : runtime_(runtime),
      levels_{plan.air, plan.dark, Int(plan.polynomial.size()), Int(cross_axis)},
      rows_(pixels.size[cross_axis]),
      kernel_(runtime, Fdk::GetOpenCLSource(), OptionsFor(runtime, plan), "Correct",
              RowGroup(runtime.GetTuning())),
      repairs_(runtime.Allocate(std::vector<cl_uint>(rows_), "the counts of repairs")) {
  if (!plan.polynomial.empty())
    polynomial_ = runtime.Allocate(plan.polynomial, "the water polynomial");
  if (!plan.maps) return;
  const Image maps = ImageSource(ImageView(*plan.maps)).Read(InMaps(*plan.maps, pixels));
  maps_ = runtime.Allocate(maps.Format().Bytes(), "the flat and dark fields", maps.Data());
}

void Corrector::Correct(const DeviceImage& stack, std::size_t first_slice, std::size_t count,
                        const DeviceImage& output, std::size_t first_slot) {
  kernel_.Launch(ItemsFor(stack, count), stack, LayoutOf(stack.Format()), Int(first_slice), maps_,
                 levels_, polynomial_, output, LayoutOf(output.Format()), Int(first_slot),
                 repairs_);
}

std::vector<cl_uint> Corrector::Repairs() {
  return runtime_.Read<cl_uint>(repairs_.Memory(), rows_);
}

AxialBlur::AxialBlur(const Corrector& corrector, const DeviceImage& batch,
                     const std::vector<float>& taps)
    : kernel_(corrector.kernel_.Sibling("BlurViews", corrector.kernel_.Group())),
      axis_(corrector.levels_.cross_axis),
      radius_(taps.size() - 1),
      taps_(corrector.runtime_.Allocate(taps, "the window along the axis")),
      blurred_(batch.GetDevice(), batch.Format()) {}

const DeviceImage& AxialBlur::Apply(const DeviceImage& batch, std::size_t count) {
  kernel_.Launch(ItemsFor(batch, count), batch, LayoutOf(batch.Format()), axis_, taps_,
                 Int(radius_), blurred_);
  return blurred_;
}

Image ToLineIntegrals(const Device& device, const ImageView& views, const Correction& correction) {
  const ImageSource source(views);
  RequireComponents(views.format, "the views");
  const CorrectionPlan plan(views.format, correction);
  const auto correct = [&](const DeviceImage& raw, const DeviceImage& output, const Region& box) {
    Corrector(device.GetRuntime(), plan, box, 1).Correct(raw, 0, box.size[2], output, 0);
  };
  const auto extra = [&](const Region& box) { return Corrector::DemandOf(plan, box); };
  Image result({views.format.grid});
  RunInPieces(device, {"the correction", {1, 1, 0}, correct, extra}, source,
              ImageTarget(result.MutableView()));
  return result;
}

}  // namespace voxcl
