#pragma once

#include <voxcl/correction.h>
#include <voxcl/export.h>
#include <voxcl/image_stream.h>
#include <voxcl/progress.h>
#include <voxcl/scan_geometry.h>

#include <vector>

namespace voxcl {

// What can be learnt about a scan from its pixels, before it is reconstructed. This runs on the
// host. Views have one component.

/// A few views from all over the scan, for the next two. Each is thinned to about `most_pixels`.
VOXCL_EXPORT Image SampleViews(const ImageSource& projections, std::size_t views = 5,
                               std::size_t most_pixels = std::size_t{1} << 20U);

/// The level of the brightest large group of pixels, which is air if the views show any.
VOXCL_EXPORT double EstimateI0(const ImageView& views);

/// Whether the rim of the views is as bright as their brightest part, or their values are in the
/// thousands. Line integrals are near zero in air.
VOXCL_EXPORT bool LooksLikeCounts(const ImageView& views);

/// Moves the detector of every view across the projected rotation axis.
VOXCL_EXPORT ScanGeometry ShiftedAcrossAxis(ScanGeometry geometry, double shift);

/// The detector's mean offset across the projected rotation axis.
VOXCL_EXPORT double OffsetAcrossAxis(const ScanGeometry& geometry);

/// One pass over a scan's line integrals. It keeps their mean, and one line of each view.
class VOXCL_EXPORT ScanSurvey {
 public:
  ScanSurvey(ScanGeometry geometry, const Grid& detector);

  /// Takes the next views, as packed float32 line integrals.
  void Add(const ImageView& views);

  /// The shift for ShiftedAcrossAxis under which opposite rays agree best. Throws InvalidArgument
  /// if they agree under none.
  [[nodiscard]] double FindCentre() const;

  /// How much each pixel reads above its neighbours in all views, for Correction::offsets.
  /// A thin wall or wire that is exactly concentric with the axis counts as such an error too.
  [[nodiscard]] Image RingOffsets() const;

 private:
  void RequireComplete() const;

  ScanGeometry geometry_;
  Grid detector_;
  std::vector<double> sum_;
  std::vector<std::vector<float>> central_lines_;
};

/// Makes that pass over raw projections. `progress` counts views.
VOXCL_EXPORT ScanSurvey SurveyScan(const Device& device, const ImageSource& projections,
                                   const ScanGeometry& geometry, const Correction& correction,
                                   const Progress& progress = {});

}  // namespace voxcl
