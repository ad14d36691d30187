#include "reconstruction/batching.h"

#include <algorithm>

#include "core/regions.h"
#include "core/transfer.h"
#include "reconstruction/corrector.h"
#include "reconstruction/filtered_views.h"
#include "reconstruction/ramp_spectrum.h"
#include "reconstruction/volume_finisher.h"

namespace voxcl {
namespace {

// A power of two of rows keeps the plans few. All of them stay in cache between the filter's steps.
FftShape ChooseShape(std::size_t width, std::size_t batch_rows, std::uint64_t bytes) {
  FftShape shape{PaddedLength(width), 1};
  while (shape.rows < batch_rows && 2 * shape.Bytes() <= bytes) shape.rows *= 2;
  return shape;
}

Demand FftDemand(const FftShape& shape) {
  return Demand::Buffers(shape.Bytes()) + Demand::Buffers(shape.MostScratchBytes()) +
         Demand::Buffers(shape.length * sizeof(cl_float));
}

Demand FixedDemand(const FdkPlan& plan, const Band& band) {
  return Corrector::DemandOf(plan.correction, band.pixels) + VolumeFinisher::DemandOf(plan) +
         Demand::Buffers(plan.Views() * (sizeof(ViewLines) + sizeof(KernelMatrix))) +
         Demand::Buffers(plan.blur.size() * sizeof(cl_float));
}

Demand BatchDemand(const FdkPlan& plan, const Band& band, std::size_t landings, std::size_t views) {
  const Region batch = Layers(band.pixels, 2, 0, views);
  return Demand::Buffers(PackedBytes(plan.stack, batch), landings) +
         Demand::Buffers(batch.VoxelCount() * sizeof(cl_float), plan.blur.empty() ? 1 : 2) +
         Demand::Buffers(FilteredViews::Bytes(plan.scan.width, band.lines, views));
}

}  // namespace

Batching::Batching(const Runtime& runtime, const FdkPlan& plan, const Band& band,
                   std::size_t landings, std::uint64_t bytes)
    : band(band), landings(landings) {
  constexpr std::uint64_t kFftDivisor = 8;
  const Tuning& tuning = runtime.GetTuning();
  const std::uint64_t largest = runtime.Info().max_allocation;
  const std::size_t most = std::min(tuning.fdk_batch_views, plan.Views());
  fft = ChooseShape(
      plan.scan.width, band.lines / 2 * most,
      std::min<std::uint64_t>({tuning.fdk_filter_kib * 1024, bytes / kFftDivisor, largest / 2}));
  const Demand fixed = FixedDemand(plan, band) + FftDemand(fft);
  const Demand view = BatchDemand(plan, band, landings, 1);
  views = std::clamp<std::uint64_t>(
      std::min((bytes - std::min(bytes, fixed.total)) / view.total, largest / view.largest), 1,
      most);
  demand = fixed + BatchDemand(plan, band, landings, views);
  demand.traffic = PackedBytes(plan.stack, band.pixels);
}

void WithResidentVolume(Runtime& runtime, const FdkPlan& plan, std::size_t landings,
                        const std::function<void(const Batching&)>& run) {
  // The other half is left for what the caller allocates meanwhile.
  const auto batching = [&](const Allowance& allowance) {
    return Batching(runtime, plan, plan.WholeBand(), landings, allowance.total / 2);
  };
  RunWithinBudget(
      runtime, "the reconstruction",
      [&](const Allowance& allowance) { return batching(allowance).demand; },
      [&](const Allowance& allowance) { run(batching(allowance)); });
}

std::size_t LandingsFor(const Runtime& runtime, bool in_memory) {
  if (!UsesHostMemory(runtime)) return 2;
  return in_memory ? 0 : 1;
}

}  // namespace voxcl
