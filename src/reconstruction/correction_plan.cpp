#include "reconstruction/correction_plan.h"

#include <algorithm>
#include <limits>

#include "core/arithmetic.h"
#include "core/operands.h"
#include "core/pixel_traits.h"
#include "core/require.h"

namespace voxcl {
namespace {

bool HasMaps(const Correction& correction) {
  return correction.flat || correction.dark || correction.offsets;
}

std::vector<float> MapOrLevel(const std::shared_ptr<const Image>& map, double level,
                              const ImageFormat& detector, const char* role) {
  const ImageFormat expected{{{detector.grid.size[0], detector.grid.size[1], 1}}};
  std::vector<float> values(expected.grid.VoxelCount(), static_cast<float>(level));
  if (map) {
    RequireShape(map->Format(), expected, role);
    std::copy_n(ToFloat(*map).Data<float>(), values.size(), values.begin());
  }
  return values;
}

/// What each pixel reads through air, above dark.
std::vector<float> AirMap(const ImageFormat& detector, const Correction& correction) {
  std::vector<float> air =
      MapOrLevel(correction.flat, correction.i0.value_or(1), detector, "the flat field");
  const std::vector<float> dark =
      MapOrLevel(correction.dark, correction.dark_level, detector, "the dark field");
  std::ranges::transform(air, dark, air.begin(), [](float lit, float unlit) {
    return std::isfinite(lit - unlit) ? lit - unlit : 0;
  });
  return air;
}

float TypicalAir(const ImageFormat& detector, const Correction& correction) {
  const bool counts = correction.TakesCounts();
  Require(!(counts && correction.line_integrals), "line integrals take no I0 and no flat field");
  Require(!(correction.i0 && correction.flat), "give an I0 or a flat field, not both");
  Require(counts || (!correction.dark && correction.dark_level == 0),
          "a dark level applies to counts, which need an I0 or a flat field too");
  Require(counts || correction.line_integrals || detector.type != PixelType::kUInt16,
          "uint16 pixels are usually counts: give an I0 (see EstimateI0) or a flat field, or say "
          "that they are line integrals");
  Require(AllFinite(correction.water_polynomial), "the water polynomial must be finite");
  double air = correction.i0.value_or(1) - correction.dark_level;
  if (counts && HasMaps(correction)) {
    // High, because part of a flat field can be behind a collimator.
    constexpr double kTypicalAir = 0.9;
    std::vector<float> map = AirMap(detector, correction);
    air = Quantile(map, kTypicalAir);
  }
  Require(std::isfinite(air) && air > 0, "air must read more than dark, but reads {:g} above it",
          air);
  return static_cast<float>(air);
}

Image Maps(const ImageFormat& detector, const Correction& correction, float typical_air) {
  constexpr float kDeadShare = 0.002F;
  std::vector<float> air = AirMap(detector, correction);
  std::ranges::replace_if(
      air, [&](float level) { return level < kDeadShare * typical_air; },
      std::numeric_limits<float>::quiet_NaN());
  const auto dark = MapOrLevel(correction.dark, correction.dark_level, detector, "the dark field");
  const auto offsets = MapOrLevel(correction.offsets, 0, detector, "the map of offsets");
  Require(AllFinite(offsets), "the map of offsets must be finite");
  Image maps(ImageFormat{{{detector.grid.size[0], detector.grid.size[1], 3}}});
  float* next = std::ranges::copy(air, maps.Data<float>()).out;
  std::ranges::copy(offsets, std::ranges::copy(dark, next).out);
  return maps;
}

}  // namespace

CorrectionPlan::CorrectionPlan(const ImageFormat& detector, const Correction& correction)
    : type(detector.type),
      counts(correction.TakesCounts()),
      air(TypicalAir(detector, correction)),
      dark(static_cast<float>(correction.dark_level)),
      polynomial(correction.water_polynomial.begin(), correction.water_polynomial.end()) {
  Require(!TraitsOf(type).IsWide(),
          "projections are float32 or integers of up to 16 bits, but these are {}; see ToFloat",
          Name(type));
  if (HasMaps(correction)) maps = Maps(detector, correction, air);
}

}  // namespace voxcl
