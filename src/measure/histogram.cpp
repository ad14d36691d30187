#include <algorithm>
#include <cmath>
#include <limits>
#include <mutex>
#include <span>

#include "core/keys.h"
#include "core/pixel_traits.h"
#include "core/transfer.h"
#include "measure/strips.h"
#include "measure/summarise.h"

namespace voxcl {
namespace {

using Range = std::array<double, 2>;
constexpr double kInfinity = std::numeric_limits<double>::infinity();

// The kernel's slots are, in order: negative NaNs, values below the range, the bins, values above,
// and positive NaNs.
constexpr std::size_t kFirstBin = 2;
constexpr std::size_t kOtherSlots = 4;

/// Mirrors Guess in kernels/measure/histogram.cl.
struct Guess {
  cl_float zero;
  cl_float scale;
  cl_float first;
};

struct Scratch {
  std::mutex mutex;
  Readback totals;
};

/// A 64-bit integer may lie between doubles, so this errs away from the image's other values.
double Outwards(const Number& extreme, double direction) {
  constexpr double kWholeDoubles = 0x1p53;
  const bool is_exact =
      std::holds_alternative<double>(extreme.exact) || std::abs(extreme) < kWholeDoubles;
  return is_exact ? extreme : std::nextafter(extreme, direction);
}

Range RangeOf(const Selected& voxels) {
  const ImageSummary summary = Summarise(voxels);
  if (summary.count == 0) return {0, 1};
  const Range range{Outwards(summary.min, -kInfinity), Outwards(summary.max, kInfinity)};
  return range[0] < range[1] ? range : Range{range[0] - 0.5, range[1] + 0.5};
}

/// The power of ten that makes both ends whole numbers, or 0 if they are not short decimals.
double ScaleFor(const Range& range) {
  constexpr double kLargestWhole = 0x1p53 / HistogramOptions::kMostBins;
  const double size = std::max(-range[0], range[1]);
  for (double scale = 1; scale * std::max(size, 1.0) < kLargestWhole; scale *= 10) {
    const auto is_whole = [&](double end) { return std::round(end * scale) / scale == end; };
    if (is_whole(range[0]) && is_whole(range[1])) return scale;
  }
  return 0;
}

// With whole ends only the last division rounds, so edges such as 7 and 0.7 are exact.
std::vector<double> Edges(const Range& range, std::size_t bins, PixelType type) {
  const double decimal = ScaleFor(range);
  // Shrinking by a power of two is exact, and keeps the products finite.
  const double binary = std::max(-range[0], range[1]) > 1 ? 0.25 / HistogramOptions::kMostBins : 1;
  const auto scaled = [&](double end) {
    return decimal > 0 ? std::round(end * decimal) : end * binary;
  };
  const double divisor = static_cast<double>(bins) * (decimal > 0 ? decimal : binary);
  std::vector<double> edges(bins + 1, range[1]);
  edges[0] = range[0];
  for (std::size_t edge = 1; edge < bins; ++edge) {
    const double sum = static_cast<double>(bins - edge) * scaled(range[0]) +
                       static_cast<double>(edge) * scaled(range[1]);
    edges[edge] = std::clamp(sum / divisor, edges[edge - 1], range[1]);
  }
  if (type != PixelType::kFloat32) return edges;
  for (double& edge : edges) {
    if (std::abs(edge) <= std::numeric_limits<float>::max()) edge = static_cast<float>(edge);
  }
  return edges;
}

/// The key of the lowest pixel that is not below `edge`, or that is above it. There may be none.
template <class Pixel>
std::optional<KeyOf<Pixel>> FirstKey(double edge, bool above) {
  using Limits = std::numeric_limits<Pixel>;
  if constexpr (std::is_floating_point_v<Pixel>) {
    if (std::abs(edge) > Limits::max())
      return ToKey(edge < 0 ? Limits::lowest() : Limits::infinity());
    if (edge == 0) edge = above ? 0.0 : -0.0;
    return ToKey(static_cast<Pixel>(edge)) + (above ? 1 : 0);
  } else {
    const double whole = above ? std::floor(edge) : std::ceil(edge);
    if (whole < static_cast<double>(Limits::min())) return ToKey(Limits::min());
    if (whole >= std::ldexp(1.0, Limits::digits)) return {};
    const auto pixel = static_cast<Pixel>(whole);
    if (above && pixel == Limits::max()) return {};
    return ToKey(pixel) + (above ? 1 : 0);
  }
}

/// The key at which each slot starts. Those that no pixel reaches are left off the end.
template <class Pixel>
std::vector<KeyOf<Pixel>> SlotStarts(const std::vector<double>& edges) {
  using Limits = std::numeric_limits<Pixel>;
  std::vector<KeyOf<Pixel>> starts(kFirstBin, std::numeric_limits<KeyOf<Pixel>>::min());
  for (std::size_t edge = 0; edge < edges.size(); ++edge) {
    const auto key = FirstKey<Pixel>(edges[edge], edge + 1 == edges.size());
    if (key) starts.push_back(*key);
  }
  if constexpr (std::is_floating_point_v<Pixel>) {
    starts[1] = ToKey(-Limits::infinity());
    starts.push_back(ToKey(Limits::infinity()) + 1);
  }
  return starts;
}

template <class Pixel>
Guess GuessFor(const std::vector<double>& edges) {
  // Rounding up puts the guess for a value on an edge in the upper bin, where it belongs.
  constexpr double kRoundUp = 1 + 0x1p-22;
  constexpr double kLargest = std::numeric_limits<float>::max();
  const double scale = static_cast<double>(edges.size() - 1) / (edges.back() - edges.front());
  const double zero = edges.front() + static_cast<double>(ToKey(Pixel{}));
  return {static_cast<float>(std::clamp(zero, -kLargest, kLargest)),
          static_cast<float>(std::min(scale * kRoundUp, kLargest)), kFirstBin};
}

/// Adds to the count of each slot.
void CountSlots(Runtime& runtime, const Selected::Box& box, const Buffer& starts,
                const Guess& guess, std::vector<std::uint64_t>& counts) {
  // A run is long enough to pay for clearing and adding a group's own counts.
  constexpr std::size_t kLongestRun = 16 * Strips::kLongestRun;
  constexpr std::size_t kDriversBytes = 1024;
  constexpr std::size_t kCopyValues = std::numeric_limits<cl_uint>::max();
  const std::size_t last = counts.size() - 1;
  const std::size_t slots = last + 2;
  // Some drivers keep a little local memory for themselves.
  const bool fits_local = slots * sizeof(cl_uint) + kDriversBytes <= runtime.Info().local_memory;
  Strips strips(runtime, box,
                KeyOptions(runtime, box.image.part.format.type).Define("LOCAL_COUNTS", fits_local),
                "CountSlots", kLongestRun);
  const std::size_t copies = DivideUp(strips.Groups(), kCopyValues / strips.GroupValues());

  auto& scratch = runtime.Keep<Scratch>("histogram", [] { return std::make_unique<Scratch>(); });
  const std::scoped_lock lock(scratch.mutex);
  const std::size_t bytes = copies * slots * sizeof(cl_uint);
  const Buffer& totals = scratch.totals.Reserve(runtime, bytes, "a histogram");
  runtime.FillWithZeros(totals.Memory(), bytes);
  strips.Launch(starts, Int(last), guess, Int(copies), totals,
                LocalMemory{(fits_local ? slots : 1) * sizeof(cl_uint)});
  const auto* copy = scratch.totals.Fetch<cl_uint>(runtime, copies * slots);
  for (std::size_t done = 0; done < copies; ++done, copy += slots) {
    std::ranges::transform(counts, std::span(copy, slots), counts.begin(), std::plus<>());
  }
}

}  // namespace

Histogram MakeHistogram(const Selected& voxels, const HistogramOptions& options) {
  Runtime& runtime = voxels.GetRuntime();
  Histogram histogram;
  histogram.edges =
      Edges(options.range ? *options.range : RangeOf(voxels), options.bins, voxels.Type());
  std::vector<std::uint64_t> slots;
  WithPixel(voxels.Type(), [&](auto pixel) {
    const auto starts = SlotStarts<decltype(pixel)>(histogram.edges);
    slots.resize(starts.size());
    voxels.ForEach([&](const Selected::Box& box) {
      CountSlots(runtime, box, runtime.Allocate(starts, "a histogram's edges"),
                 GuessFor<decltype(pixel)>(histogram.edges), slots);
    });
  });
  slots.resize(options.bins + kOtherSlots);
  histogram.counts.assign(&slots[kFirstBin], &slots[kFirstBin + options.bins]);
  histogram.below = slots[kFirstBin - 1];
  histogram.above = slots[kFirstBin + options.bins];
  histogram.nan_count = slots.front() + slots.back();
  return histogram;
}

}  // namespace voxcl
