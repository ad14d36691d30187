#pragma once

#include <voxcl/statistics.h>

#include <cstddef>
#include <cstdint>

namespace voxcl {

/// The records that kernels/measure/summarise.cl writes: one for each lane of each group.
struct SummaryParts {
  enum Word { kCount, kLeftOut, kLowest, kHighest, kLowestAt, kHighestAt, kSums };
  enum RealWord { kSum = kSums, kError, kPivot, kOffsets, kSquares, kRealWords };

  PixelType type;
  std::size_t digits;  ///< See DigitsOf.
  int exponent;        ///< Floats were scaled by 2 to this power.
  std::size_t lanes;
  std::size_t groups;
  const std::int64_t* words = nullptr;

  [[nodiscard]] std::size_t RecordWords() const {
    return digits == 0 ? std::size_t{kRealWords} : kSums + 3 * digits - 1;
  }

  struct Record {
    std::size_t group;
    const std::int64_t* first;
    std::size_t stride;
    std::int64_t operator[](std::size_t word) const { return first[word * stride]; }
  };

  template <class Visit>
  void ForEach(const Visit& visit) const {
    for (std::size_t group = 0; group < groups; ++group) {
      for (std::size_t lane = 0; lane < lanes; ++lane) {
        visit(Record{group, words + group * RecordWords() * lanes + lane, lanes});
      }
    }
  }
};

/// Sets the sum, mean and deviation of a summary that has its count, which is not 0. If an integer
/// sum does not fit 64 bits, it is left as a double.
void MergeSums(const SummaryParts& parts, ImageSummary& summary);

}  // namespace voxcl
