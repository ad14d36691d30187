#pragma once

#include <voxcl/device_image.h>

#include <optional>
#include <string>
#include <vector>

namespace voxcl {

// The host's side of kernels/registration/intensity.cl. Images are packed float32 unless noted.

/// Of an image's finite values.
struct Summary {
  double lowest = 0;
  double highest = 0;
  double mean = 0;
  std::size_t count = 0;
};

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

Summary Summarise(const DeviceImage& image);

struct ValueSample {
  std::vector<float> corners;
  std::vector<float> spread;  ///< The finite ones among some thousands, from all over the image.
};

ValueSample SampleValues(const DeviceImage& image);

/// Throws InvalidArgument if a mask, which `role` names, left nothing of the summarised image.
void RequireCoverage(const Summary& masked, const char* role);

/// Throws InvalidArgument unless all values of the image, of any format, are finite.
void RequireFinite(const DeviceImage& image, const char* role);

/// Counts the values from `threshold` to `highest` in equal bins.
std::vector<double> CountBins(const DeviceImage& image, double threshold, double highest,
                              std::size_t bins);

void MapInPlace(const DeviceImage& image, const std::vector<Piece>& pieces);

}  // namespace voxcl
