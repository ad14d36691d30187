#include "reconstruction/ramp_filter.h"

#include <algorithm>
#include <limits>

#include "core/arithmetic.h"
#include "core/pixel_traits.h"
#include "core/require.h"
#include "reconstruction/ramp_spectrum.h"

namespace voxcl {
namespace {

constexpr cl_int kNoBadView = std::numeric_limits<cl_int>::max();

/// Mirrors RowRange in kernels/reconstruction/ramp_filter.cl.
struct RowRange {
  cl_int length;
  cl_int pairs;
  cl_int first;
  cl_int count;
};

cl_int Int(std::size_t value) { return static_cast<cl_int>(value); }

/// The intensity of an unattenuated ray, if the pixels are intensities.
std::optional<double> AirIntensity(PixelType type, const FdkOptions& options) {
  if (type == PixelType::kUInt16 && !options.line_integrals) {
    return options.i0.value_or(TraitsOf(type).highest);
  }
  Require(!options.i0,
          "i0 applies to uint16 intensities, but these {} pixels are taken as line integrals",
          Name(type));
  return std::nullopt;
}

// A power of two of rows keeps the plans few. All of them stay in cache between the filter's steps.
FftShape ChooseShape(const Tuning& tuning, std::size_t width, std::size_t batch_rows) {
  FftShape shape{PaddedLength(width), 1};
  while (shape.rows < batch_rows && 2 * shape.Bytes() <= tuning.fdk_filter_kib * 1024)
    shape.rows *= 2;
  return shape;
}

}  // namespace

RampFilter::RampFilter(Runtime& runtime, const ScanPlan& plan, PixelType type,
                       const FdkOptions& options, const FilteredViews& target)
    : runtime_(runtime),
      target_(target),
      width_(plan.width),
      pairs_(plan.height / 2),
      air_(AirIntensity(type, options)),
      shape_(ChooseShape(runtime.GetTuning(), width_, pairs_ * target.capacity)),
      fft_(Fft::Of(runtime, options.fft, shape_)),
      weigh_(runtime, Fdk::GetOpenCLSource(),
             BuildOptions(runtime)
                 .Define("RAW", TraitsOf(type).kernel_name)
                 .Define("COUNTS", air_.has_value()),
             "WeighLines", RowGroup(runtime.GetTuning())),
      clear_(weigh_.Sibling("ClearPadding", weigh_.Group())),
      multiply_(weigh_.Sibling("MultiplySpectra", weigh_.Group())),
      store_(weigh_.Sibling("StoreFiltered", weigh_.Group())),
      lines_(runtime.Allocate(plan.lines, "the views' geometry")),
      spectrum_(runtime.Allocate(RampSpectrum(shape_.length, options.hann), "the ramp filter")),
      rows_(runtime.Allocate(shape_.Bytes(), "the ramp filter's rows")),
      first_bad_view_(runtime.Allocate(std::vector{kNoBadView}, "a flag")) {
  // The FFT always runs on all rows, and leftovers in unused ones could be slow denormals.
  runtime.FillWithZeros(rows_.Memory(), shape_.Bytes());
}

void RampFilter::Filter(const DeviceImage& stack, const ViewRange& views) {
  const KernelLayout detector = LayoutOf(stack.Format());
  const std::size_t total = views.count * pairs_;
  for (std::size_t first = 0; first < total; first += shape_.rows) {
    const std::size_t count = std::min(shape_.rows, total - first);
    const RowRange range{Int(shape_.length), Int(pairs_), Int(first), Int(count)};
    const auto items = [&](std::size_t values) {
      return Size3{DivideUp(values, runtime_.GetTuning().lanes), count, 1};
    };
    weigh_.Launch(items(shape_.length / 2), stack, detector, Int(views.first_slice), lines_,
                  Int(views.first_view), static_cast<cl_float>(air_.value_or(0)), rows_, range,
                  first_bad_view_);
    if (fft_.ReadsPadding()) clear_.Launch(items(shape_.length), rows_, range);
    fft_.Transform(rows_.Memory(), Fft::Direction::kForward);
    multiply_.Launch(items(shape_.length), rows_, range, spectrum_);
    fft_.Transform(rows_.Memory(), Fft::Direction::kBackward);
    store_.Launch(items(width_), rows_, range, detector, lines_, Int(views.first_view),
                  target_.memory, target_.layout, Int(views.first_slot), Int(width_));
  }
}

std::optional<std::size_t> RampFilter::FirstBadView() {
  cl_int view = kNoBadView;
  runtime_.Checked("complete the reconstruction", [&] {
    runtime_.Queue().enqueue_read_buffer(compute::buffer(first_bad_view_.Memory()), 0, sizeof view,
                                         &view);
  });
  return view == kNoBadView ? std::nullopt : std::optional<std::size_t>(view);
}

}  // namespace voxcl
