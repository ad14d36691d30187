#pragma once

#include "core/budget.h"
#include "reconstruction/fdk_plan.h"
#include "reconstruction/fft.h"

namespace voxcl {

/// How many views are on the device at a time, and what that takes apart from the volume.
struct Batching {
  /// Stays within `bytes` unless a single view needs more.
  Batching(const Runtime& runtime, const FdkPlan& plan, const Band& band, std::size_t landings,
           std::uint64_t bytes);

  Band band;
  std::size_t landings;  ///< Batches of raw views.
  std::size_t views;
  FftShape fft;
  Demand demand;
};

/// Calls `run` with batches of whole views that fit, and with smaller ones if memory runs out.
void WithResidentVolume(Runtime& runtime, const FdkPlan& plan, std::size_t landings,
                        const std::function<void(const Batching&)>& run);

/// The batches of raw views that host pixels need. While one is used the other fills.
std::size_t LandingsFor(const Runtime& runtime, bool in_memory);

}  // namespace voxcl
