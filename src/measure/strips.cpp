#include "measure/strips.h"

#include <algorithm>

#include "core/pixel_options.h"
#include "core/pixel_traits.h"

namespace voxcl {
namespace {

Region InValues(Region region, std::size_t components) {
  region.first[0] *= components;
  region.size[0] *= components;
  return region;
}

Kernel Build(Runtime& runtime, const Selected::Box& box, BuildOptions& options, const char* name) {
  const Tuning& tuning = runtime.GetTuning();
  const PixelType mask_type = box.mask ? box.mask->part.format.type : PixelType::kInt8;
  // The sign of a float's zero does not select a voxel.
  const char* unsigned_bits = SizeOf(mask_type) == sizeof(cl_int) ? "INT_MAX" : "LONG_MAX";
  const char* mask_bits = TraitsOf(mask_type).integer ? "-1" : unsigned_bits;
  options.Define("DEPTH", tuning.stats_depth)
      .Define("AHEAD", tuning.ampere ? tuning.stats_ahead : 0)
      .Define("DIGITS", DigitsOf(runtime, box.image.part.format.type))
      .Define("MASK", TraitsOf(BitsOf(mask_type)).kernel_name)
      .Define("MASK_BITS", box.mask ? mask_bits : "0")
      .Only(name);
  return Kernel::Tiled(runtime, ImageStatistics::GetOpenCLSource(), options, name,
                       {tuning.stats_team, tuning.stats_teams, 1});
}

Strips::Pitches PitchesOf(const ImagePart& part) {
  const std::size_t bytes = SizeOf(part.format.type);
  return {part.first, part.format.RowPitch() / bytes, part.format.SlicePitch() / bytes};
}

/// Makes one long row of rows that follow each other in memory, so that few strips are part empty.
void JoinRows(Strips::Walk& walk, cl_ulong& slices) {
  for (int axis = 1; axis < 3; ++axis) {
    const bool adjoin = walk.image.row_pitch == walk.width && walk.mask.row_pitch == walk.width;
    if (!adjoin && walk.height > 1) return;
    walk.width *= walk.height;
    walk.height = std::exchange(slices, 1);
    walk.image.row_pitch = walk.image.slice_pitch;
    walk.mask.row_pitch = walk.mask.slice_pitch;
  }
}

}  // namespace

std::size_t DigitsOf(const Runtime& runtime, PixelType type) {
  const bool is_real =
      !TraitsOf(type).integer && type == ArithmeticType(runtime, type == PixelType::kFloat64);
  return is_real ? 0 : DivideUp(SizeOf(type), sizeof(std::uint16_t));
}

Strips::Strips(Runtime& runtime, const Selected::Box& box, BuildOptions options, const char* name,
               std::size_t longest_run)
    : image_(box.image.part.memory),
      mask_(box.mask.value_or(box.image).part.memory),
      region_(InValues(box.region, box.image.part.format.components)),
      kernel_(Build(runtime, box, options, name)) {
  const Tuning& tuning = runtime.GetTuning();
  strip_ = tuning.stats_depth * kernel_.Group()[0] * tuning.lanes;
  walk_.width = region_.size[0];
  walk_.height = region_.size[1];
  walk_.image = PitchesOf(box.image.part);
  walk_.mask = PitchesOf(box.mask.value_or(box.image).part);
  cl_ulong slices = region_.size[2];
  JoinRows(walk_, slices);
  walk_.row_strips = DivideUp(walk_.width, strip_);
  walk_.strips = walk_.row_strips * walk_.height * slices;

  // Whole waves of groups leave no compute unit idle at the end.
  const std::size_t wave =
      runtime.Info().compute_units * tuning.stats_unit_groups * kernel_.Group()[1];
  walk_.run = DivideUp(walk_.strips, wave * DivideUp(walk_.strips, wave * longest_run));
  groups_ = DivideUp(walk_.strips, GroupStrips());
}

Size3 Strips::IndexOf(std::size_t group, std::size_t place) const {
  const std::size_t strip = group * GroupStrips() + place / strip_;
  std::size_t rest =
      strip / walk_.row_strips * walk_.width + strip % walk_.row_strips * strip_ + place % strip_;
  Size3 index = region_.first;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    index[axis] += rest % region_.size[axis];
    rest /= region_.size[axis];
  }
  return index;
}

}  // namespace voxcl
