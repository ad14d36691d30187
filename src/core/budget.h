#pragma once

#include <voxcl/image.h>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <limits>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "core/runtime.h"

namespace voxcl {

/// The device memory that some work takes, in bytes.
struct Demand {
  std::uint64_t total = 0;
  std::uint64_t largest = 0;  ///< Of its buffers.
  std::uint64_t traffic = 0;  ///< What it reads of its inputs. This decides how work is cut.

  static Demand Buffers(std::uint64_t bytes, std::uint64_t count = 1) {
    return {bytes * count, count > 0 ? bytes : 0};
  }
  Demand operator+(const Demand& other) const {
    return {total + other.total, std::max(largest, other.largest), traffic + other.traffic};
  }
};

/// The device memory that some work may take, in bytes.
struct Allowance {
  std::uint64_t total = 0;
  std::uint64_t largest = 0;

  [[nodiscard]] bool Holds(const Demand& demand) const {
    return demand.total <= total && demand.largest <= largest;
  }
};

/// What is left of the budget, less some for the driver.
Allowance Unclaimed(const Runtime& runtime);

/// For work that cannot be cut. Throws OutOfMemory, with both amounts, unless it fits now.
void RequireRoom(const Runtime& runtime, const Demand& demand, const std::string& work);

/// An operation that can do any box of its output by itself. It may adapt to its allowance.
struct PiecewiseWork {
  static constexpr std::size_t kShortestSide = 16;

  std::string name;  ///< As in "the median filter needs ...".
  std::function<Demand(const Region&, const Allowance&)> demand;
  /// After an OutOfMemory this is called again, for the same voxels in smaller pieces.
  std::function<void(const Region&, const Allowance&)> run;
  std::size_t most_voxels = std::numeric_limits<std::size_t>::max();  ///< In a piece.
  /// Cuts fall on multiples of this, or of twice this, which suits the kernels' tiles.
  std::size_t shortest_side = kShortestSide;
};

/// For work that cannot be cut, but takes less memory if it is allowed less.
void RunWithinBudget(Runtime& runtime, const std::string& name,
                     const std::function<Demand(const Allowance&)>& demand,
                     const std::function<void(const Allowance&)>& run);

/// The boxes that are still to do. Each device that shares the work takes them on its own thread.
class Backlog {
 public:
  explicit Backlog(const Region& whole, std::size_t devices = 1);

  /// Runs pieces that fit the device's budget, until none is left.
  void WorkThrough(Runtime& runtime, const PiecewiseWork& work);

  /// Drops the pieces that have not started.
  void Cancel();

 private:
  /// The next piece, halved until it fits or can be no smaller.
  std::optional<Region> Take(const PiecewiseWork& work, const Allowance& allowance);
  void PutBack(const Region& piece);

  Region whole_;
  std::size_t devices_;
  std::mutex mutex_;
  std::vector<Region> pieces_;
  bool cancelled_ = false;
};

}  // namespace voxcl
