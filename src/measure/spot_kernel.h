#pragma once

#include <voxcl/centroid.h>

#include "core/kernel.h"
#include "core/transfer.h"

namespace voxcl {

/// The host's side of kernels/measure/centroid.cl, prepared for frames of one size and pixel type.
/// The references and options must outlive it.
class SpotKernel {
 public:
  SpotKernel(const Device& device, const std::vector<PixelPoint>& references,
             const CentroidOptions& options, const ImageFormat& frames);

  [[nodiscard]] bool Fits(const ImageFormat& frames) const;

  /// The most frames of one launch.
  [[nodiscard]] std::size_t Batch() const { return batch_; }

  /// Writes the spots of `count` frames from `first`.
  void Measure(const DeviceImage& frames, std::size_t first, std::size_t count, Spot* spots);

 private:
  /// Where the kernel counts a spot's position from, and what the image leaves of its box.
  struct Placement {
    PixelPoint anchor;
    PixelPoint reference;
    SpotStatus status;
  };

  void PlaceBoxes();
  template <class Real>
  void Collect(std::size_t frames, Spot* spots);

  Runtime& runtime_;
  const std::vector<PixelPoint>& references_;
  const CentroidOptions& options_;
  ImageFormat format_;
  PixelType real_;
  Kernel kernel_;
  std::size_t batch_;
  std::optional<DeviceImage> dark_;
  std::vector<Placement> placements_;
  Buffer anchors_;
  Buffer searches_;
  Readback results_;
};

}  // namespace voxcl
