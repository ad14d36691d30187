#include "registration/tallies.h"

#include <algorithm>
#include <utility>

#include "core/kernel_sources.h"

namespace voxcl {
namespace {

// Tallies are merged into this many, and those into so few that the host can add them up.
constexpr std::size_t kMergedTallies = 16384;
constexpr std::size_t kFinalTallies = 512;
constexpr Size3 kMergeGroup{64, 1, 1};

}  // namespace

Demand Tallies::DemandOf(const Tuning& tuning, const Size3& size, std::size_t kept) {
  const std::size_t count = ItemsIn(InWholeGroups(SweepItems(tuning, size), SweepGroup(tuning)));
  return Demand::Buffers(kept * count * sizeof(cl_float4)) +
         Demand::Buffers(kept * (count > kMergedTallies ? kMergedTallies : kFinalTallies) *
                         sizeof(cl_float4));
}

const Buffer& Tallies::Reserve(Room& room, std::size_t count) {
  if (count > room.capacity) {
    room = {runtime_.Allocate(count * sizeof(cl_float4), "a registration's statistics"), count};
  }
  return room.buffer;
}

const Buffer& Tallies::For(const Kernel& kernel, const Size3& items, std::size_t kept) {
  items_ = ItemsIn(InWholeGroups(items, kernel.Group()));
  kept_ = kept;
  return Reserve(stored_, items_ * kept_);
}

// Each merge overwrites what the one before it read.
std::vector<Tally> Tallies::Read() {
  const Buffer* newest = &stored_.buffer;
  const Buffer* other = &merged_.buffer;
  std::size_t count = items_;
  for (const std::size_t fewer : {kMergedTallies, kFinalTallies}) {
    if (count <= fewer) continue;
    Reserve(merged_, kept_ * fewer);
    if (!merge_) {
      merge_.emplace(runtime_, IntensityKernels::GetOpenCLSource(), BuildOptions(runtime_),
                     "MergeTallies", kMergeGroup);
    }
    merge_->Launch({fewer, kept_, 1}, *newest, static_cast<cl_long>(count), *other);
    std::swap(newest, other);
    count = fewer;
  }
  const auto parts = runtime_.Read<cl_float4>(newest->Memory(), kept_ * count);
  std::vector<Tally> totals(kept_);
  for (std::size_t at = 0; at < parts.size(); ++at) {
    Tally& total = totals[at / count];
    total.sums += Eigen::Map<const Eigen::Vector3f>(parts[at].s).cast<double>();
    total.largest = std::max<double>(total.largest, parts[at].s[3]);
  }
  return totals;
}

}  // namespace voxcl
