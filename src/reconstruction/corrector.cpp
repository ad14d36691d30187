#include "reconstruction/corrector.h"

#include <voxcl/fdk.h>

#include <algorithm>
#include <limits>

#include "core/arithmetic.h"
#include "core/operands.h"
#include "core/pixel_traits.h"
#include "core/require.h"
#include "reconstruction/ramp_spectrum.h"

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
  std::transform(air.begin(), air.end(), dark.begin(), air.begin(), [](float lit, float unlit) {
    return std::isfinite(lit - unlit) ? lit - unlit : 0;
  });
  return air;
}

Corrector::Levels LevelsOf(const ImageFormat& detector, const Correction& correction) {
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
  return {static_cast<cl_float>(air), static_cast<cl_float>(correction.dark_level),
          Int(correction.water_polynomial.size())};
}

std::vector<float> Maps(const ImageFormat& detector, const Correction& correction,
                        float typical_air) {
  if (!HasMaps(correction)) return {0};
  constexpr float kDeadShare = 0.002F;
  std::vector<float> maps = AirMap(detector, correction);
  std::replace_if(
      maps.begin(), maps.end(), [&](float air) { return air < kDeadShare * typical_air; },
      std::numeric_limits<float>::quiet_NaN());
  const auto dark = MapOrLevel(correction.dark, correction.dark_level, detector, "the dark field");
  const auto offsets = MapOrLevel(correction.offsets, 0, detector, "the map of offsets");
  Require(AllFinite(offsets), "the map of offsets must be finite");
  maps.insert(maps.end(), dark.begin(), dark.end());
  maps.insert(maps.end(), offsets.begin(), offsets.end());
  return maps;
}

// A buffer cannot be empty.
std::vector<float> Coefficients(const Correction& correction) {
  std::vector<float> values(correction.water_polynomial.begin(), correction.water_polynomial.end());
  values.push_back(0);
  return values;
}

BuildOptions OptionsFor(const Runtime& runtime, PixelType type, const Correction& correction) {
  const PixelTraits& traits = TraitsOf(type);
  Require(!traits.IsWide(),
          "projections are float32 or integers of up to 16 bits, but these are {}; see ToFloat",
          traits.name);
  return BuildOptions(runtime)
      .Define("RAW", traits.kernel_name)
      .Define("RAW_HIGHEST", traits.integer ? fmt::format("{:.1f}f", traits.highest) : "INFINITY")
      .Define("COUNTS", correction.TakesCounts())
      .Define("MAPS", HasMaps(correction));
}

Size3 ItemsFor(const DeviceImage& views, std::size_t count) {
  const Size3& size = views.GetGrid().size;
  return RowItems(views.GetDevice().GetRuntime().GetTuning(), {size[0], size[1], count});
}

}  // namespace

Corrector::Corrector(const Device& device, const ImageFormat& detector,
                     const Correction& correction)
    : runtime_(device.GetRuntime()),
      levels_(LevelsOf(detector, correction)),
      kernel_(runtime_, Fdk::GetOpenCLSource(), OptionsFor(runtime_, detector.type, correction),
              "Correct", RowGroup(runtime_.GetTuning())),
      maps_(runtime_.Allocate(Maps(detector, correction, levels_.air), "the flat and dark fields")),
      polynomial_(runtime_.Allocate(Coefficients(correction), "the water polynomial")),
      repairs_(runtime_.Allocate(std::vector<cl_uint>{0}, "a counter")) {}

void Corrector::Correct(const DeviceImage& stack, std::size_t first_slice, std::size_t count,
                        const DeviceImage& output, std::size_t first_slot) {
  kernel_.Launch(ItemsFor(stack, count), stack, LayoutOf(stack.Format()), Int(first_slice), maps_,
                 levels_, polynomial_, output, LayoutOf(output.Format()), Int(first_slot),
                 repairs_);
}

std::size_t Corrector::RepairedPixels() {
  cl_uint count = 0;
  runtime_.Read(repairs_.Memory(), &count, sizeof count);
  return count;
}

AxialBlur::AxialBlur(const Corrector& corrector, const DeviceImage& batch, std::size_t axis,
                     double cut_off)
    : kernel_(corrector.kernel_.Sibling("BlurViews", corrector.kernel_.Group())),
      axis_(axis),
      taps_(HannTaps(cut_off, batch.GetGrid().size[axis])),
      device_taps_(corrector.runtime_.Allocate(taps_, "the window along the axis")),
      blurred_(batch.GetDevice(), batch.Format()) {}

const DeviceImage& AxialBlur::Apply(const DeviceImage& batch, std::size_t count) {
  kernel_.Launch(ItemsFor(batch, count), batch, LayoutOf(batch.Format()), Int(axis_), device_taps_,
                 Int(taps_.size() - 1), blurred_);
  return blurred_;
}

Image ToLineIntegrals(const Device& device, const ImageView& views, const Correction& correction) {
  Image result({views.format.grid});
  const HostOperand raw(device, views, "the views");
  RequireInput(device, raw.OnDevice(), "the views");
  const HostOperand output(device, result.MutableView(), "the line integrals");
  Corrector(device, views.format, correction)
      .Correct(raw.OnDevice(), 0, views.format.grid.size[2], output.OnDevice(), 0);
  output.Deliver();
  return result;
}

}  // namespace voxcl
