#include "reconstruction/ramp_filter.h"

#include <algorithm>

#include "core/arithmetic.h"
#include "reconstruction/ramp_spectrum.h"

namespace voxcl {
namespace {

/// Mirrors RowRange in kernels/reconstruction/ramp_filter.cl.
struct RowRange {
  cl_int length;
  cl_int pairs;
  cl_int first;
  cl_int count;
  cl_int first_view;
  cl_int first_line;
  cl_int first_cross;
};

}  // namespace

RampFilter::RampFilter(Runtime& runtime, const FdkPlan& plan, const Batching& batching,
                       const FilteredViews& target)
    : runtime_(runtime),
      target_(target),
      width_(plan.scan.width),
      pairs_(batching.band.lines / 2),
      first_line_(batching.band.first_line),
      first_cross_(batching.band.pixels.first[plan.cross_axis]),
      longest_pad_(plan.scan.longest_pad),
      shape_(batching.fft),
      fft_(Fft::Of(runtime, plan.options.fft, shape_)),
      weigh_(runtime, Fdk::GetOpenCLSource(),
             BuildOptions(runtime)
                 .Define("SHORT_SCAN", plan.scan.kind.short_scan)
                 .Define("HALF_FAN", plan.scan.kind.half_fan),
             "WeighLines", RowGroup(runtime.GetTuning())),
      pad_(weigh_.Sibling("ContinueLines", weigh_.Group())),
      clear_(weigh_.Sibling("ClearPadding", weigh_.Group())),
      multiply_(weigh_.Sibling("MultiplySpectra", weigh_.Group())),
      store_(weigh_.Sibling("StoreFiltered", weigh_.Group())),
      lines_(runtime.Allocate(plan.scan.lines, "the views' geometry")),
      spectrum_(
          runtime.Allocate(RampSpectrum(shape_.length, plan.options.window, plan.options.cut_off),
                           "the ramp filter")),
      memory_(fft_.Allocate()) {
  if (!fft_.Convolves()) return;
  weigh_.Sibling("RepeatSpectrum", weigh_.Group())
      .Launch(RowItems(runtime.GetTuning(), {shape_.length, shape_.rows, 1}), spectrum_,
              Int(shape_.length), Int(shape_.rows), memory_.scratch);
}

void RampFilter::Filter(const DeviceImage& batch, std::size_t first_view, std::size_t views) {
  const KernelLayout detector = LayoutOf(batch.Format());
  const std::size_t total = views * pairs_;
  for (std::size_t first = 0; first < total; first += shape_.rows) {
    const std::size_t count = std::min(shape_.rows, total - first);
    const RowRange range{Int(shape_.length), Int(pairs_),      Int(first),       Int(count),
                         Int(first_view),    Int(first_line_), Int(first_cross_)};
    const auto items = [&](std::size_t values) {
      return RowItems(runtime_.GetTuning(), {values, count, 1});
    };
    weigh_.Launch(items(shape_.length / 2), batch, detector, lines_, memory_.rows, range);
    if (longest_pad_ > 0)
      pad_.Launch({longest_pad_, count, 1}, detector, lines_, memory_.rows, range);
    if (fft_.ReadsPadding()) clear_.Launch(items(shape_.length), memory_.rows, range);
    fft_.Transform(memory_, Fft::Direction::kForward);
    if (!fft_.Convolves()) {
      multiply_.Launch(items(shape_.length), memory_.rows, range, spectrum_);
      fft_.Transform(memory_, Fft::Direction::kBackward);
    }
    store_.Launch(items(width_), memory_.rows, range, lines_, target_.memory, target_.layout,
                  Int(width_));
  }
}

}  // namespace voxcl
