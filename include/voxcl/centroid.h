#pragma once

#include <voxcl/device_image.h>
#include <voxcl/export.h>

#include <array>
#include <memory>
#include <optional>
#include <vector>

namespace voxcl {

/// A column and a row, in pixels. Pixel centres are whole numbers, from 0.
using PixelPoint = std::array<double, 2>;

enum class SpotStatus {
  kOk,
  kClipped,    ///< The image's edge cuts the box. The position is that of the rest.
  kBadPixels,  ///< The box has values that are not finite. The position is that of the rest.
  kEmpty,      ///< The box has no light. From here on there is no position.
  kOffImage,   ///< The box misses the image.
  kLost        ///< Negative or bad pixels left no centroid in the box, or a window never settled.
};

/// "ok", "clipped", "bad_pixels", "empty", "off_image" or "lost".
VOXCL_EXPORT const char* Name(SpotStatus status);

struct Spot {
  PixelPoint position;  ///< NaN if there is none.
  PixelPoint shift;     ///< The position minus the reference.
  double flux;          ///< The sum over the last box, after all subtractions and with no window.
  SpotStatus status;
};

enum class SumPrecision {
  kAutomatic,  ///< Double for float64 and integers of over 16 bits, where the device has it.
  kFloat,
  kDouble
};

struct CentroidOptions {
  static constexpr std::size_t kMostIterations = 1000;

  /// A box reaches radius + 0.5 from its centre. Pixels count by the share that is inside.
  double radius = 0;
  /// Each further pass centres the box on the last result and scales it by `multiplier`, down to
  /// one pixel. What would leave the first box is cut off.
  std::size_t iterations = 1;
  double multiplier = 1;

  /// Both are subtracted from every frame, and what they leave below zero still counts. A stack of
  /// dark frames is averaged.
  std::shared_ptr<const Image> dark{};
  double background = 0;
  /// Subtracted next, and what is left below zero does not count. With both, the higher applies.
  std::optional<double> threshold{};
  std::optional<double> relative_threshold{};  ///< A share of the box's peak, from 0 to below 1.

  /// The sigma of a Gaussian window that follows the spot: none, one, or one for each reference.
  std::vector<double> window{};
  SumPrecision precision = SumPrecision::kAutomatic;
};

/// Finds the intensity-weighted centroid in a box around each reference position. Keep one for a
/// stream of frames: from the second on, a frame is one copy, one launch and one small read.
class VOXCL_EXPORT Centroider {
 public:
  Centroider(const Device& device, std::vector<PixelPoint> references, CentroidOptions options);

  /// Each slice is a frame. The spots come frame by frame, in the order of the references.
  [[nodiscard]] std::vector<Spot> Run(const DeviceImage& frames) const;
  /// A PinnedImage gives the least delay. A stack need not fit on the device.
  [[nodiscard]] std::vector<Spot> Run(const ImageView& frames) const;

  /// These reuse the memory of `spots`, so a loop over frames need not allocate.
  void Run(const DeviceImage& frames, std::vector<Spot>& spots) const;
  void Run(const ImageView& frames, std::vector<Spot>& spots) const;

  /// The OpenCL C source of the centroid kernel.
  static const char* GetOpenCLSource();

 private:
  struct State;
  std::shared_ptr<State> state_;
};

inline constexpr double kLeastSpotHeight = 0.25;

struct FoundSpots {
  std::vector<PixelPoint> positions;
  std::size_t nearly = 0;     ///< Peaks that were passed over, but have half the least height.
  std::size_t unsettled = 0;  ///< Spots left at their peak, since their centroid strays from it.
};

/// Finds the spots of a reference frame, or of the mean of a stack, row by row. Each is placed so
/// that a Centroider with the same options measures no shift on that frame. Spots that are lower
/// than `least_height` times the typical one are passed over.
VOXCL_EXPORT FoundSpots FindSpots(const Device& device, const ImageView& reference,
                                  const CentroidOptions& options,
                                  double least_height = kLeastSpotHeight);

}  // namespace voxcl
