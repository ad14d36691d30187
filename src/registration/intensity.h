#pragma once

#include <voxcl/device_image.h>

#include <optional>
#include <string>
#include <vector>

#include "measure/summarise.h"

namespace voxcl {

// The host's side of kernels/registration/intensity.cl. Images are packed float32 unless noted.

/// A straight piece of a map, from `start` up to the next piece's start.
struct Piece {
  double start;
  double value;
  double slope;
};

/// The image, of any format, as packed float32 that is not a number where the mask is 0. `role`
/// names the mask in errors. With no mask this may be the image itself.
DeviceImage Masked(const DeviceImage& image, const std::optional<DeviceImage>& mask,
                   const std::string& role);

struct ValueSample {
  std::vector<float> corners;
  std::vector<float> spread;  ///< The finite ones among some thousands, from all over the image.
};

ValueSample SampleValues(const DeviceImage& image);

/// Throws InvalidArgument if a mask, which `role` names, left nothing of the summarised image.
void RequireCoverage(const ImageSummary& masked, const char* role);

/// Throws InvalidArgument unless all values of the image, of any format, are finite.
void RequireFinite(const DeviceImage& image, const char* role);

void MapInPlace(const DeviceImage& image, const std::vector<Piece>& pieces);

}  // namespace voxcl
