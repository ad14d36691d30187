#include "measure/summarise.h"

#include <cmath>
#include <limits>
#include <mutex>
#include <set>
#include <tuple>
#include <vector>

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

/// The key, inverted for the highest, and then z, y and x: the least of these wins.
using Extreme = std::tuple<std::int64_t, std::size_t, std::size_t, std::size_t>;

Extreme ExtremeOf(const SummaryParts& parts, const Strips& strips, bool highest) {
  using Candidate = std::tuple<std::int64_t, std::size_t, std::size_t>;
  constexpr std::size_t kNone = std::numeric_limits<std::size_t>::max();
  Candidate best{std::numeric_limits<std::int64_t>::max(), kNone, 0};
  parts.ForEach([&](const SummaryParts::Record& record) {
    if (record[SummaryParts::kCount] == 0) return;
    best = std::min(
        best, Candidate(highest ? ~record[SummaryParts::kHighest] : record[SummaryParts::kLowest],
                        record.group,
                        record[highest ? SummaryParts::kHighestAt : SummaryParts::kLowestAt]));
  });
  const auto [key, group, place] = best;
  const Size3 index = group == kNone ? Size3{kNone, kNone, kNone} : strips.IndexOf(group, place);
  return {key, index[2], index[1], index[0]};
}

ImageSummary Merge(const SummaryParts& parts, const Extreme& lowest, const Extreme& highest) {
  ImageSummary summary;
  parts.ForEach([&](const SummaryParts::Record& record) {
    summary.nan_count += record[SummaryParts::kLeftOut];
    summary.count += record[SummaryParts::kCount];
  });
  if (summary.count == 0) {
    summary.sum = WithPixel(parts.type, [](auto zero) { return ToNumber(zero); });
    summary.min = summary.max = {kNan};
    summary.mean = summary.std = kNan;
    return summary;
  }
  const auto index = [](const Extreme& at) {
    return Size3{std::get<3>(at), std::get<2>(at), std::get<1>(at)};
  };
  summary.min = ValueOf(parts.type, std::get<0>(lowest));
  summary.max = ValueOf(parts.type, ~std::get<0>(highest));
  summary.min_index = index(lowest);
  summary.max_index = index(highest);
  MergeSums(parts, summary);
  return summary;
}

/// One pass, in which floats are scaled by 2 to the power `exponent`.
ImageSummary Pass(const Selected& voxels, LeaveOut leave_out, int exponent) {
  Runtime& runtime = voxels.GetRuntime();
  const PixelType type = voxels.Type();
  SummaryParts parts{type, DigitsOf(runtime, type), exponent, runtime.GetTuning().lanes, 0};
  const BuildOptions options =
      KeyOptions(runtime, type).Define("RESCALE", parts.digits == 0 && exponent != 0);
  auto& scratch = runtime.Keep<Scratch>("statistics", [] { return std::make_unique<Scratch>(); });
  std::vector<std::int64_t> records;
  std::set<Extreme> lowest;
  std::set<Extreme> highest;
  voxels.ForEach([&](const Selected::Box& box) {
    Strips strips(runtime, box, options, "Summarise");
    parts.groups = strips.Groups();
    const std::size_t words = parts.groups * parts.lanes * parts.RecordWords();
    const std::scoped_lock lock(scratch.mutex);
    strips.Launch(LimitOf(type, leave_out), cl_int{exponent},
                  scratch.records.Reserve(runtime, words * sizeof(cl_long), "partial sums"));
    parts.words = scratch.records.Fetch<std::int64_t>(runtime, words);
    lowest.insert(ExtremeOf(parts, strips, false));
    highest.insert(ExtremeOf(parts, strips, true));
    records.insert(records.end(), parts.words, parts.words + words);
  });
  parts.words = records.data();
  parts.groups = records.size() / (parts.lanes * parts.RecordWords());
  return Merge(parts, *lowest.begin(), *highest.begin());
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

ImageSummary Summarise(const Selected& voxels, LeaveOut leave_out) {
  ImageSummary summary = Pass(voxels, leave_out, 0);
  const PixelType type = voxels.Type();
  if (TraitsOf(type).integer || summary.count == 0) return summary;

  const double size = std::max<double>(-summary.min, summary.max);
  if (std::isinf(size)) {
    summary.mean = summary.min + summary.max;
    summary.sum = {summary.mean};
    summary.std = kNan;
    return summary;
  }
  const int exponent = ExponentFor(size, type, DigitsOf(voxels.GetRuntime(), type));
  if (exponent != 0) summary = Pass(voxels, leave_out, exponent);
  summary.mean = std::clamp<double>(summary.mean, summary.min, summary.max);
  return summary;
}

}  // namespace voxcl
