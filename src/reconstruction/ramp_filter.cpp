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
};

// A power of two of rows keeps the plans few. All of them stay in cache between the filter's steps.
FftShape ChooseShape(const Tuning& tuning, std::size_t width, std::size_t batch_rows) {
  FftShape shape{PaddedLength(width), 1};
  while (shape.rows < batch_rows && 2 * shape.Bytes() <= tuning.fdk_filter_kib * 1024)
    shape.rows *= 2;
  return shape;
}

}  // namespace

RampFilter::RampFilter(Runtime& runtime, const ScanPlan& plan, const FdkOptions& options,
                       const FilteredViews& target)
    : runtime_(runtime),
      target_(target),
      width_(plan.width),
      pairs_(plan.height / 2),
      longest_pad_(plan.longest_pad),
      shape_(ChooseShape(runtime.GetTuning(), width_, pairs_ * target.capacity)),
      fft_(Fft::Of(runtime, options.fft, shape_)),
      weigh_(runtime, Fdk::GetOpenCLSource(),
             BuildOptions(runtime)
                 .Define("SHORT_SCAN", plan.kind.short_scan)
                 .Define("HALF_FAN", plan.kind.half_fan),
             "WeighLines", RowGroup(runtime.GetTuning())),
      pad_(weigh_.Sibling("ContinueLines", weigh_.Group())),
      clear_(weigh_.Sibling("ClearPadding", weigh_.Group())),
      multiply_(weigh_.Sibling("MultiplySpectra", weigh_.Group())),
      store_(weigh_.Sibling("StoreFiltered", weigh_.Group())),
      lines_(runtime.Allocate(plan.lines, "the views' geometry")),
      spectrum_(runtime.Allocate(RampSpectrum(shape_.length, options.window, options.cut_off),
                                 "the ramp filter")),
      rows_(runtime.Allocate(shape_.Bytes(), "the ramp filter's rows")) {
  // The FFT always runs on all rows, and leftovers in unused ones could be slow denormals.
  runtime.FillWithZeros(rows_.Memory(), shape_.Bytes());
}

void RampFilter::Filter(const DeviceImage& batch, std::size_t first_view, std::size_t views) {
  const KernelLayout detector = LayoutOf(batch.Format());
  const std::size_t total = views * pairs_;
  for (std::size_t first = 0; first < total; first += shape_.rows) {
    const std::size_t count = std::min(shape_.rows, total - first);
    const RowRange range{Int(shape_.length), Int(pairs_), Int(first), Int(count), Int(first_view)};
    const auto items = [&](std::size_t values) {
      return RowItems(runtime_.GetTuning(), {values, count, 1});
    };
    weigh_.Launch(items(shape_.length / 2), batch, detector, lines_, rows_, range);
    if (longest_pad_ > 0) pad_.Launch({longest_pad_, count, 1}, detector, lines_, rows_, range);
    if (fft_.ReadsPadding()) clear_.Launch(items(shape_.length), rows_, range);
    fft_.Transform(rows_.Memory(), Fft::Direction::kForward);
    multiply_.Launch(items(shape_.length), rows_, range, spectrum_);
    fft_.Transform(rows_.Memory(), Fft::Direction::kBackward);
    store_.Launch(items(width_), rows_, range, detector, lines_, target_.memory, target_.layout,
                  Int(width_));
  }
}

}  // namespace voxcl
