#include "core/budget.h"

#include <array>
#include <exception>

#include "core/arithmetic.h"
#include "core/host_memory.h"
#include "core/regions.h"

namespace voxcl {
namespace {

// With this many pieces for each, devices of different speeds end at about the same time.
constexpr std::size_t kPiecesPerDevice = 3;

using Halves = std::array<Region, 2>;

/// The cut after which the least is read. Whole rows and slices are worth a little more of that.
std::optional<Halves> BestHalves(const Region& piece, const PiecewiseWork& work,
                                 const Allowance& allowance) {
  constexpr std::array kPenalties{1.25, 1.02, 1.0};
  const std::size_t side = work.shortest_side;
  std::optional<Halves> best;
  double least = std::numeric_limits<double>::infinity();
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const std::size_t length = piece.size[axis];
    if (length <= side) continue;
    const std::size_t cut = RoundUp(length / 2, length > 4 * side ? 2 * side : side);
    const Halves halves{Layers(piece, axis, 0, cut), Layers(piece, axis, cut, length)};
    const Demand both = work.demand(halves[0], allowance) + work.demand(halves[1], allowance);
    const double cost = static_cast<double>(both.traffic) * kPenalties[axis];
    if (cost > least) continue;
    least = cost;
    best = halves;
  }
  return best;
}

// Asking the system takes as long as a small operation.
bool ShouldAskHost(const Runtime& runtime, const Demand& demand) {
  return runtime.Info().shares_host_memory && demand.total > 16 * kMebibyte;
}

[[noreturn]] void Refuse(const Runtime& runtime, const Demand& demand, const Allowance& allowance,
                         const std::string& needs) {
  const std::string& device = runtime.Info().name;
  throw OutOfMemory(demand.total > allowance.total
                        ? fmt::format("{} {} on {}, but {} are free, of a budget of {}", needs,
                                      InUnits(demand.total), device, InUnits(allowance.total),
                                      InUnits(runtime.Budget()))
                        : fmt::format("{} {} in one buffer, but {} allows {}", needs,
                                      InUnits(demand.largest), device, InUnits(allowance.largest)),
                    CL_MEM_OBJECT_ALLOCATION_FAILURE);
}

/// The exception, if the piece ran out of memory. A std::bad_alloc is final: if it came through a
/// driver's compiler, the driver still holds its locks.
std::exception_ptr Attempt(const PiecewiseWork& work, const Region& piece,
                           const Allowance& allowance) {
  try {
    work.run(piece, allowance);
    return nullptr;
  } catch (const OutOfMemory&) {
    return std::current_exception();
  }
}

}  // namespace

Allowance Unclaimed(const Runtime& runtime) {
  constexpr std::uint64_t kDriversShare = 16;
  const DeviceInfo& device = runtime.Info();
  const std::uint64_t budget =
      std::min(runtime.Budget(), device.global_memory - device.global_memory / kDriversShare);
  return {budget - std::min(budget, runtime.Statistics().memory_in_use), device.max_allocation};
}

void RequireRoom(const Runtime& runtime, const Demand& demand, const std::string& work) {
  Allowance allowance = Unclaimed(runtime);
  if (ShouldAskHost(runtime, demand))
    allowance.total = std::min(allowance.total, HostMemoryLeft(Swap::kCounted));
  if (!allowance.Holds(demand)) Refuse(runtime, demand, allowance, work + " needs");
}

void RunWithinBudget(Runtime& runtime, const std::string& name,
                     const std::function<Demand(const Allowance&)>& demand,
                     const std::function<void(const Allowance&)>& run) {
  Backlog(Region{}).WorkThrough(
      runtime,
      {name, [&](const Region& /*all*/, const Allowance& allowed) { return demand(allowed); },
       [&](const Region& /*all*/, const Allowance& allowed) { run(allowed); }});
}

Backlog::Backlog(const Region& whole, std::size_t devices)
    : whole_(whole), devices_(devices), pieces_{whole} {}

void Backlog::WorkThrough(Runtime& runtime, const PiecewiseWork& work) {
  Allowance allowance = Unclaimed(runtime);
  if (ShouldAskHost(runtime, work.demand(whole_, allowance)))
    allowance.total = std::min(allowance.total, HostShare() / devices_);

  std::exception_ptr failure;
  while (const std::optional<Region> piece = Take(work, allowance)) {
    const Demand demand = work.demand(*piece, allowance);
    if (!allowance.Holds(demand)) {
      if (failure) std::rethrow_exception(failure);
      Refuse(runtime, demand, allowance, work.name + " needs at least");
    }
    const std::exception_ptr latest = Attempt(work, *piece, allowance);
    if (!latest) continue;
    failure = latest;
    if (demand.largest == 0) std::rethrow_exception(failure);
    // Only then does the driver free the attempt's buffers.
    clFinish(runtime.Queue());
    // The caller's own pixels count only as a buffer's size.
    if (demand.largest > demand.total) {
      allowance.largest = demand.largest / 2;
    } else {
      allowance.total = demand.total / 2;
    }
    PutBack(*piece);
  }
}

void Backlog::Cancel() {
  const std::scoped_lock lock(mutex_);
  cancelled_ = true;
}

std::optional<Region> Backlog::Take(const PiecewiseWork& work, const Allowance& allowance) {
  const std::size_t most_voxels = std::min(
      work.most_voxels, whole_.VoxelCount() / (devices_ > 1 ? devices_ * kPiecesPerDevice : 1));
  const std::scoped_lock lock(mutex_);
  if (cancelled_ || pieces_.empty()) return std::nullopt;
  Region piece = pieces_.back();
  pieces_.pop_back();
  while (piece.VoxelCount() > most_voxels || !allowance.Holds(work.demand(piece, allowance))) {
    const std::optional<Halves> halves = BestHalves(piece, work, allowance);
    if (!halves) break;
    pieces_.push_back(halves->back());
    piece = halves->front();
  }
  return piece;
}

void Backlog::PutBack(const Region& piece) {
  const std::scoped_lock lock(mutex_);
  pieces_.push_back(piece);
}

}  // namespace voxcl
