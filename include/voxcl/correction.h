#pragma once

#include <voxcl/device_image.h>
#include <voxcl/export.h>

#include <memory>
#include <optional>
#include <vector>

namespace voxcl {

/// How raw pixels become line integrals. With an `i0` or a `flat` they are counts I, and become
/// ln((air - dark) / (I - dark)). With neither they are line integrals already.
///
/// Either way, a pixel that is not finite takes the median of its neighbours. In counts, so does a
/// dead or stuck pixel among good ones, and a starved region is clamped to one count.
struct Correction {
  std::optional<double> i0;  ///< What a pixel reads through air.
  double dark_level = 0;     ///< What it reads with no beam.

  /// The same for each pixel, as float32 images of one view. They replace the two numbers.
  std::shared_ptr<const Image> flat;
  std::shared_ptr<const Image> dark;

  /// Subtracted from each view's line integrals; see ScanSurvey::RingOffsets.
  std::shared_ptr<const Image> offsets;

  /// Corrects beam hardening: a line integral q becomes the sum of c[k] q^k. Empty for none.
  std::vector<double> water_polynomial;

  /// uint16 pixels are nearly always counts, so with no `i0` or `flat` they need this to be set.
  bool line_integrals = false;

  [[nodiscard]] bool TakesCounts() const { return i0 || flat; }
};

/// The views as float32 line integrals. Reconstruction does this by itself.
VOXCL_EXPORT Image ToLineIntegrals(const Device& device, const ImageView& views,
                                   const Correction& correction);

}  // namespace voxcl
