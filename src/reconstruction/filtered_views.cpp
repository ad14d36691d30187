#include "reconstruction/filtered_views.h"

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

ViewLayout LayOut(std::size_t values, std::size_t lines, bool by_rows) {
  const auto width = static_cast<cl_int>(RoundUp(values, kBorderU) + 2 * kBorderU);
  const auto height = static_cast<cl_int>(kBorderBeforeV + lines + kBorderAfterV);
  const cl_int first_u = -static_cast<cl_int>(RoundUp(values / 2, kBorderU) + kBorderU);
  const cl_int first_v = -height / 2;
  return {
      {{first_u, first_v}},
      {{first_u + width - 1, first_v + height - 1}},
      {{first_u + static_cast<cl_int>(kBorderU), first_v + static_cast<cl_int>(kBorderBeforeV)}},
      {{by_rows ? 1 : height, by_rows ? width : 1}},
      width * height};
}

}  // namespace

std::size_t FilteredViews::Bytes(std::size_t width, std::size_t lines, std::size_t views) {
  return (views * LayOut(width, lines, true).view_pitch + kWindowOverhang) * sizeof(cl_float);
}

FilteredViews::FilteredViews(Runtime& runtime, std::size_t width, std::size_t lines,
                             std::size_t views)
    : layout(LayOut(width, lines, runtime.GetTuning().gpu_style)) {
  const std::size_t bytes = Bytes(width, lines, views);
  memory = runtime.Allocate(bytes, "a batch of filtered views");
  runtime.FillWithZeros(memory.Memory(), bytes);
}

}  // namespace voxcl
