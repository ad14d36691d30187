#include "measure/summarise.h"

#include <cmath>
#include <limits>
#include <mutex>
#include <tuple>

#include "core/keys.h"
#include "core/pixel_traits.h"
#include "core/transfer.h"
#include "measure/strips.h"
#include "measure/summary_parts.h"

namespace voxcl {
namespace {

constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

struct Scratch {
  std::mutex mutex;
  Readback records;
};

template <class Pixel>
Number ToNumber(Pixel pixel) {
  using Whole = std::conditional_t<std::is_signed_v<Pixel>, std::int64_t, std::uint64_t>;
  return {std::conditional_t<std::is_integral_v<Pixel>, Whole, double>{pixel}};
}

Number ValueOf(PixelType type, std::int64_t key) {
  return WithPixel(type, [&](auto pixel) {
    using Pixel = decltype(pixel);
    return ToNumber(FromKey<Pixel>(static_cast<KeyOf<Pixel>>(key)));
  });
}

/// The key of the largest float that counts.
cl_long LimitOf(PixelType type, LeaveOut leave_out) {
  return WithPixel(type, [&](auto pixel) -> cl_long {
    using Limits = std::numeric_limits<decltype(pixel)>;
    return ToKey(leave_out == LeaveOut::kNan ? Limits::infinity() : Limits::max());
  });
}

ImageSummary MergeExtremes(const SummaryParts& parts, const Strips& strips) {
  // The key, inverted for the highest, and then the group and the place: the least of these wins.
  using Extreme = std::tuple<std::int64_t, std::size_t, std::size_t>;
  Extreme lowest{std::numeric_limits<std::int64_t>::max(), parts.groups, 0};
  Extreme highest = lowest;
  ImageSummary summary;
  parts.ForEach([&](const SummaryParts::Record& record) {
    summary.nan_count += record[SummaryParts::kLeftOut];
    if (record[SummaryParts::kCount] == 0) return;
    summary.count += record[SummaryParts::kCount];
    lowest = std::min(lowest, Extreme(record[SummaryParts::kLowest], record.group,
                                      record[SummaryParts::kLowestAt]));
    highest = std::min(highest, Extreme(~record[SummaryParts::kHighest], record.group,
                                        record[SummaryParts::kHighestAt]));
  });
  if (summary.count == 0) {
    summary.sum = WithPixel(parts.type, [](auto zero) { return ToNumber(zero); });
    summary.min = summary.max = {kNan};
    summary.mean = summary.std = kNan;
    return summary;
  }
  summary.min = ValueOf(parts.type, std::get<0>(lowest));
  summary.max = ValueOf(parts.type, ~std::get<0>(highest));
  summary.min_index = strips.IndexOf(std::get<1>(lowest), std::get<2>(lowest));
  summary.max_index = strips.IndexOf(std::get<1>(highest), std::get<2>(highest));
  return summary;
}

/// One pass, in which floats are scaled by 2 to the power `exponent`.
ImageSummary Pass(const DeviceImage& image, const Selection& selection, LeaveOut leave_out,
                  int exponent) {
  Runtime& runtime = image.GetDevice().GetRuntime();
  const PixelType type = image.Format().type;
  const std::size_t digits = DigitsOf(runtime, type);
  Strips strips(image, selection,
                KeyOptions(runtime, type).Define("RESCALE", digits == 0 && exponent != 0),
                "Summarise");
  SummaryParts parts{type, digits, exponent, runtime.GetTuning().lanes, strips.Groups()};
  const std::size_t words = parts.groups * parts.lanes * parts.RecordWords();

  auto& scratch = runtime.Keep<Scratch>("statistics", [] { return std::make_unique<Scratch>(); });
  const std::lock_guard lock(scratch.mutex);
  strips.Launch(LimitOf(type, leave_out), cl_int{exponent},
                scratch.records.Reserve(runtime, words * sizeof(cl_long), "partial sums"));
  parts.words = scratch.records.Fetch<std::int64_t>(runtime, words);
  ImageSummary summary = MergeExtremes(parts, strips);
  if (summary.count > 0) MergeSums(parts, summary);
  return summary;
}

/// The scale that floats of up to `size` need for accurate sums. Only a first pass can tell it.
int ExponentFor(double size, PixelType type, std::size_t digits) {
  // Within these powers of two, neither sums of squares overflow nor squares of a last bit vanish.
  const int safe = type == PixelType::kFloat32 ? 30 : 400;
  constexpr int kTopBitOfWhole = 61;
  if (size == 0) return 0;
  const int exponent = std::ilogb(size);
  if (digits > 0) return kTopBitOfWhole - exponent;
  return std::abs(exponent) <= safe ? 0 : -exponent;
}

}  // namespace

ImageSummary Summarise(const DeviceImage& image, const Selection& selection, LeaveOut leave_out) {
  ImageSummary summary = Pass(image, selection, leave_out, 0);
  const PixelType type = image.Format().type;
  if (TraitsOf(type).integer || summary.count == 0) return summary;

  const double size = std::max<double>(-summary.min, summary.max);
  if (std::isinf(size)) {
    summary.mean = summary.min + summary.max;
    summary.sum = {summary.mean};
    summary.std = kNan;
    return summary;
  }
  const int exponent = ExponentFor(size, type, DigitsOf(image.GetDevice().GetRuntime(), type));
  if (exponent != 0) summary = Pass(image, selection, leave_out, exponent);
  summary.mean = std::clamp<double>(summary.mean, summary.min, summary.max);
  return summary;
}

}  // namespace voxcl
