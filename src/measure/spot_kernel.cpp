#include "measure/spot_kernel.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/budget.h"
#include "core/pixel_options.h"
#include "core/pixel_traits.h"
#include "filter/convolve.h"
#include "measure/frames.h"

namespace voxcl {
namespace {

constexpr std::size_t kResultValues = 4;

PixelType RealType(const Runtime& runtime, SumPrecision precision, PixelType pixel) {
  return ArithmeticType(runtime, precision == SumPrecision::kAutomatic
                                     ? TraitsOf(pixel).IsWide()
                                     : precision == SumPrecision::kDouble);
}

Kernel Build(Runtime& runtime, const CentroidOptions& options, const ImageFormat& frames,
             PixelType real) {
  constexpr double kLargeRadius = 24;
  constexpr std::size_t kMoreRows = 8;
  const Tuning& tuning = runtime.GetTuning();
  const bool is_large = tuning.gpu_style && options.radius >= kLargeRadius;
  const BuildOptions build =
      PixelPath{frames.type, real, real}
          .Options(runtime)
          .Define("DARK", options.dark != nullptr)
          .Define("THRESHOLD", options.threshold || options.relative_threshold)
          .Define("RELATIVE", options.relative_threshold.has_value())
          .Define("NARROW", frames.grid.size[0] < tuning.lanes)
          .Define("SPOT_RUN", tuning.spot_run)
          .Define("ITERATE", options.iterations > 1)
          .Define("WINDOW", !options.window.empty());
  return Kernel::Tiled(runtime, Centroider::GetOpenCLSource(), build, "FindCentroids",
                       {tuning.spot_group_x, tuning.spot_group_y * (is_large ? kMoreRows : 1), 1});
}

/// Few enough frames for their pixels and their results to take little memory.
std::size_t BatchFor(const Runtime& runtime, const ImageFormat& frames, std::size_t spots) {
  constexpr std::size_t kBatchBytes = 64 * kMebibyte;
  constexpr std::size_t kMostFrames = 32768;
  const std::size_t bytes =
      std::max(frames.Packed().SlicePitch(), spots * kResultValues * sizeof(cl_double));
  return std::clamp<std::size_t>(
      std::min<std::uint64_t>(kBatchBytes, Unclaimed(runtime).total / 4) / bytes, 1, kMostFrames);
}

}  // namespace

SpotKernel::SpotKernel(const Device& device, const std::vector<PixelPoint>& references,
                       const CentroidOptions& options, const ImageFormat& frames)
    : runtime_(device.GetRuntime()),
      references_(references),
      options_(options),
      format_(frames),
      real_(RealType(runtime_, options.precision, frames.type)),
      kernel_(Build(runtime_, options, frames, real_)),
      batch_(BatchFor(runtime_, frames, references.size())) {
  if (options.dark) {
    const DeviceImage dark(device, MeanFrame(*options.dark));
    dark_.emplace(device, ImageFormat{dark.GetGrid(), real_});
    Convert(runtime_, dark, *dark_);
  }
  PlaceBoxes();
}

bool SpotKernel::Fits(const ImageFormat& frames) const {
  return frames.type == format_.type && frames.grid.size[0] == format_.grid.size[0] &&
         frames.grid.size[1] == format_.grid.size[1];
}

void SpotKernel::PlaceBoxes() {
  const double half_width = options_.radius + 0.5;
  std::vector<cl_int> anchors;
  std::vector<double> searches;
  for (std::size_t spot = 0; spot < references_.size(); ++spot) {
    Placement placement{{}, references_[spot], SpotStatus::kOk};
    PixelPoint low{};
    PixelPoint high{};
    PixelPoint start{};
    for (const std::size_t axis : {0, 1}) {
      const double at = references_[spot][axis];
      const auto last = static_cast<double>(format_.grid.size[axis] - 1);
      const double anchor = placement.anchor[axis] = std::clamp(std::round(at), 0.0, last);
      const auto within = [&](double edge) { return std::clamp(edge, -0.5, last + 0.5) - anchor; };
      anchors.push_back(static_cast<cl_int>(anchor));
      low[axis] = within(at - half_width);
      high[axis] = within(at + half_width);
      start[axis] = within(at);
      if (at - half_width < -0.5 || at + half_width > last + 0.5)
        placement.status = SpotStatus::kClipped;
    }
    if (low[0] == high[0] || low[1] == high[1]) placement.status = SpotStatus::kOffImage;
    placements_.push_back(placement);
    const std::vector<double>& window = options_.window;
    const double sigma = window.empty() ? 0 : window[spot % window.size()];
    searches.insert(searches.end(),
                    {low[0], low[1], high[0], high[1], start[0], start[1], sigma, 0});
  }
  anchors_ = runtime_.Allocate(anchors, "the search boxes");
  const RawArgument reals = AsReals(real_, searches);
  searches_ = runtime_.Allocate(reals.Bytes().size(), "the search boxes", reals.Bytes().data());
}

void SpotKernel::Measure(const DeviceImage& frames, std::size_t first, std::size_t count,
                         Spot* spots) {
  const std::size_t bytes = count * references_.size() * kResultValues * SizeOf(real_);
  const std::size_t groups = DivideUp(references_.size(), runtime_.GetTuning().spot_run);
  kernel_.Launch(
      {groups * kernel_.Group()[0], kernel_.Group()[1], count}, frames, LayoutOf(frames.Format()),
      dark_ ? dark_->Memory() : searches_.Memory(), anchors_, searches_,
      cl_ulong{references_.size()},
      AsReals(real_, {options_.radius + 0.5, options_.multiplier, options_.background,
                      options_.threshold.value_or(0), options_.relative_threshold.value_or(0)}),
      Int(options_.iterations), cl_ulong{first}, results_.Reserve(runtime_, bytes, "the spots"));
  if (real_ == PixelType::kFloat64) return Collect<cl_double>(count, spots);
  Collect<cl_float>(count, spots);
}

template <class Real>
void SpotKernel::Collect(std::size_t frames, Spot* spots) {
  constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
  const Real* result = results_.Fetch<Real>(runtime_, frames * references_.size() * kResultValues);
  for (std::size_t frame = 0; frame < frames; ++frame) {
    for (const auto& [anchor, reference, placed] : placements_) {
      // Of two statuses, the later says more.
      const auto status = std::max(placed, static_cast<SpotStatus>(static_cast<int>(result[3])));
      const bool found = status < SpotStatus::kEmpty;
      const double x = found ? anchor[0] + result[0] : kNan;
      const double y = found ? anchor[1] + result[1] : kNan;
      *spots++ = {{x, y}, {x - reference[0], y - reference[1]}, result[2], status};
      result += kResultValues;
    }
  }
}

}  // namespace voxcl
