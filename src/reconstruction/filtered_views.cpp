#include "reconstruction/filtered_views.h"

#include <algorithm>

#include "core/arithmetic.h"

namespace voxcl {
namespace {

// GPU kernels copy rows as float4, so the border along u is a whole one. Along v, a clamped
// look-up reads one row before the view or two after it.
constexpr std::size_t kBorderU = 4;
constexpr std::size_t kBorderBeforeV = 1;
constexpr std::size_t kBorderAfterV = 2;

// The CPU kernel loads a whole window of rows from the last one that it needs.
constexpr std::size_t kWindowOverhang = 64;

// The share of the device's memory that a batch may take.
constexpr std::size_t kMemoryDivisor = 16;

ViewLayout LayOut(const ScanPlan& plan, bool by_rows) {
  const auto width = static_cast<cl_int>(RoundUp(plan.width, kBorderU) + 2 * kBorderU);
  const auto height = static_cast<cl_int>(kBorderBeforeV + plan.height + kBorderAfterV);
  const cl_int first_u = -static_cast<cl_int>(RoundUp(plan.width / 2, kBorderU) + kBorderU);
  const cl_int first_v = -height / 2;
  return {
      {{first_u, first_v}},
      {{first_u + width - 1, first_v + height - 1}},
      {{first_u + static_cast<cl_int>(kBorderU), first_v + static_cast<cl_int>(kBorderBeforeV)}},
      {{by_rows ? 1 : height, by_rows ? width : 1}},
      width * height};
}

std::size_t Capacity(const Runtime& runtime, const ViewLayout& layout, std::size_t views) {
  const std::size_t fitting =
      runtime.Info().global_memory / kMemoryDivisor / (layout.view_pitch * sizeof(cl_float));
  const std::size_t most = std::clamp<std::size_t>(fitting, 1, runtime.GetTuning().fdk_batch_views);
  return std::min(most, views);
}

}  // namespace

FilteredViews::FilteredViews(Runtime& runtime, const ScanPlan& plan)
    : layout(LayOut(plan, runtime.GetTuning().gpu_style)),
      capacity(Capacity(runtime, layout, plan.lines.size())) {
  const std::size_t bytes = (capacity * layout.view_pitch + kWindowOverhang) * sizeof(cl_float);
  memory = runtime.Allocate(bytes, "a batch of filtered views");
  runtime.FillWithZeros(memory.Memory(), bytes);
}

}  // namespace voxcl
