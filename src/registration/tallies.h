#pragma once

#include <Eigen/Core>
#include <optional>
#include <vector>

#include "core/budget.h"
#include "core/kernel.h"

namespace voxcl {

/// Totals over the voxels of a pass.
struct Tally {
  Eigen::Vector3d sums = Eigen::Vector3d::Zero();
  double largest = 0;
};

/// The host's side of kernels/registration/tally.cl.
class Tallies {
 public:
  explicit Tallies(Runtime& runtime) : runtime_(runtime) {}

  /// The memory for `kept` tallies from each work-item of a sweep over `size` voxels.
  static Demand DemandOf(const Tuning& tuning, const Size3& size, std::size_t kept = 1);

  /// Makes room for a launch in which each work-item stores `kept` tallies.
  const Buffer& For(const Kernel& kernel, const Size3& items, std::size_t kept = 1);
  [[nodiscard]] const Buffer& Storage() const { return stored_.buffer; }

  /// Waits for the totals of that launch. They can be read once.
  std::vector<Tally> Read();

 private:
  struct Room {
    Buffer buffer;
    std::size_t capacity = 0;
  };
  const Buffer& Reserve(Room& room, std::size_t count);

  Runtime& runtime_;
  std::optional<Kernel> merge_;
  Room stored_;
  Room merged_;
  std::size_t items_ = 0;
  std::size_t kept_ = 1;
};

}  // namespace voxcl
