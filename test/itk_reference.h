#pragma once

#include <voxcl/voxcl.h>

#include <optional>
#include <vector>

namespace voxcl::test {

// What ITK itself computes, on float32 copies of the images unless noted.

struct ItkRegistration {
  std::vector<double> field;
  std::vector<DemonsStatistics> iterations;  ///< Without their voxel counts.
};

/// Follows the iterations, settings, RMS stop and halving pyramid of `options`.
ItkRegistration ItkRegister(const ImageView& fixed, const ImageView& moving,
                            const DemonsOptions& options,
                            const std::optional<ImageView>& initial_field = {});

inline std::vector<double> ItkDemons(const ImageView& fixed, const ImageView& moving,
                                     unsigned iterations) {
  return ItkRegister(fixed, moving, {iterations}).field;
}

std::vector<double> ItkMatchHistogram(const ImageView& source, const ImageView& reference,
                                      const HistogramMatching& options);

std::vector<double> ItkWarp(const ImageView& image, const ImageView& field, double fill,
                            Interpolation interpolation = Interpolation::kLinear);

// These two in double precision.
std::vector<double> ItkRotate(const ImageView& image, const RotationOptions& options);
std::vector<double> ItkResample(const ImageView& image, const Affine& transform, const Grid& grid,
                                const ResampleOptions& options);

}  // namespace voxcl::test
