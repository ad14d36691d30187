#include "measure/summary_parts.h"

#include <boost/multiprecision/cpp_int.hpp>
#include <cmath>
#include <limits>
#include <vector>

#include "core/keys.h"
#include "core/pixel_traits.h"

namespace voxcl {
namespace {

using Record = SummaryParts::Record;
using Wide = boost::multiprecision::int256_t;

/// The number whose digits are the totals of `count` words from `first`.
Wide Carried(const SummaryParts& parts, std::size_t first, std::size_t count) {
  constexpr std::int64_t kDigit = 1 << 16;
  constexpr std::int64_t kHalf = std::int64_t{1} << 32U;
  Wide total = 0;
  for (std::size_t word = first + count; word-- > first;) {
    std::int64_t upper = 0;
    std::int64_t lower = 0;
    parts.ForEach([&](const Record& record) {
      upper += record[word] / kHalf;
      lower += record[word] % kHalf;
    });
    total = total * kDigit + Wide(upper) * kHalf + lower;
  }
  return total;
}

template <class Integer>
Number ExactIfItFits(const Wide& sum) {
  using Limits = std::numeric_limits<Integer>;
  if (sum < Limits::min() || sum > Limits::max()) return {static_cast<double>(sum)};
  return {static_cast<Integer>(sum)};
}

void MergeWholeSums(const SummaryParts& parts, ImageSummary& summary) {
  Wide sum = Carried(parts, SummaryParts::kSums, parts.digits);
  const Wide squares = Carried(parts, SummaryParts::kSums + parts.digits, 2 * parts.digits - 1);
  const auto count = static_cast<double>(summary.count);
  const auto spread = static_cast<double>(squares * summary.count - sum * sum);
  summary.std = std::ldexp(std::sqrt(spread) / count, -parts.exponent);

  const PixelTraits& traits = TraitsOf(parts.type);
  if (!traits.integer) {
    summary.sum = {std::ldexp(static_cast<double>(sum), -parts.exponent)};
  } else if (traits.lowest < 0) {
    summary.sum = ExactIfItFits<std::int64_t>(sum);
  } else {
    // Keys were summed, and those of wide unsigned types are shifted.
    const std::int64_t zero =
        WithPixel(parts.type, [](auto pixel) { return std::int64_t{ToKey(pixel)}; });
    sum -= Wide(zero) * summary.count;
    summary.sum = ExactIfItFits<std::uint64_t>(sum);
  }
  summary.mean = std::ldexp(static_cast<double>(sum) / count, -parts.exponent);
}

template <class Real>
void MergeRealSums(const SummaryParts& parts, ImageSummary& summary) {
  const auto real = [](std::int64_t word) -> double {
    return std::bit_cast<Real>(static_cast<KeyOf<Real>>(word));
  };
  double sum = 0;
  double error = 0;
  parts.ForEach([&](const Record& record) {
    sum += real(record[SummaryParts::kSum]);
    error += real(record[SummaryParts::kError]);
  });
  const auto count = static_cast<double>(summary.count);
  const double mean = (sum + error) / count;

  double offsets = 0;
  double squares = 0;
  parts.ForEach([&](const Record& record) {
    if (record[SummaryParts::kCount] == 0) return;
    const double shift = real(record[SummaryParts::kPivot]) - mean;
    const double own = real(record[SummaryParts::kOffsets]);
    const double shifted = own + static_cast<double>(record[SummaryParts::kCount]) * shift;
    offsets += shifted;
    squares += real(record[SummaryParts::kSquares]) + shift * (own + shifted);
  });
  const double variance = std::max(squares - offsets * offsets / count, 0.0) / count;
  summary.sum = {std::ldexp(sum + error, -parts.exponent)};
  summary.mean = std::ldexp(mean, -parts.exponent);
  summary.std = std::ldexp(std::sqrt(variance), -parts.exponent);
}

}  // namespace

void MergeSums(const SummaryParts& parts, ImageSummary& summary) {
  if (parts.digits > 0) return MergeWholeSums(parts, summary);
  if (parts.type == PixelType::kFloat32) return MergeRealSums<float>(parts, summary);
  MergeRealSums<double>(parts, summary);
}

}  // namespace voxcl
