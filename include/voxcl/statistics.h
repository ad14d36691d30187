#pragma once

#include <voxcl/device_image.h>
#include <voxcl/export.h>
#include <voxcl/image_stream.h>

#include <array>
#include <cstdint>
#include <optional>
#include <variant>
#include <vector>

namespace voxcl {

/// The voxels that count: those that are in the region and where the mask is not 0.
struct Selection {
  std::optional<Region> region{};
  std::optional<AnyImage> mask{};  ///< On the image's grid, of any pixel type.
};

/// A number that is usable as a double, and that also keeps all 64 bits of an integer.
struct Number {
  /// The alternative follows the pixel type: signed, unsigned or floating point.
  std::variant<std::int64_t, std::uint64_t, double> exact;

  // NOLINTNEXTLINE(google-explicit-constructor): most callers want no more than a double.
  operator double() const {
    return std::visit([](auto value) { return static_cast<double>(value); }, exact);
  }
};

/// With a count of 0 the sum is 0, and the mean, the deviation and the extremes are NaN.
struct ImageSummary {
  std::uint64_t count = 0;
  std::uint64_t nan_count = 0;  ///< NaNs are left out of everything else.
  Number sum;
  double mean = 0;
  double std = 0;  ///< Of the population: the squares are divided by the count, not by one less.
  Number min;
  Number max;
  Size3 min_index{};  ///< In the whole image. Of equal values, the first in memory.
  Size3 max_index{};
};

struct HistogramOptions {
  static constexpr std::size_t kMostBins = std::size_t{1} << 20U;

  std::size_t bins = 256;
  /// The outer edges. Unset: the lowest and highest finite values, or half a unit around if equal.
  std::optional<std::array<double, 2>> range{};
};

/// Bin i holds the values from edges[i] to below edges[i + 1]. The last holds its upper edge too.
struct Histogram {
  std::vector<double> edges;  ///< For a float32 image they are rounded to float32.
  std::vector<std::uint64_t> counts;
  std::uint64_t below = 0;
  std::uint64_t above = 0;
  std::uint64_t nan_count = 0;
};

/// Measures scalar 2D and 3D images. Those on the host go through the device in boxes that fit.
/// Each call waits for its result.
class VOXCL_EXPORT ImageStatistics {
 public:
  explicit ImageStatistics(Device device);

  /// Throws OverflowError if the sum of an integer image does not fit 64 bits.
  [[nodiscard]] ImageSummary Run(const AnyImage& image, const Selection& selection = {}) const;
  [[nodiscard]] ImageSummary Run(const ImageView& image, const Selection& selection = {}) const;

  [[nodiscard]] Histogram CountBins(const AnyImage& image, const HistogramOptions& options = {},
                                    const Selection& selection = {}) const;
  [[nodiscard]] Histogram CountBins(const ImageView& image, const HistogramOptions& options = {},
                                    const Selection& selection = {}) const;

  /// The OpenCL C source of the statistics kernels.
  static const char* GetOpenCLSource();

 private:
  Device device_;
};

}  // namespace voxcl
