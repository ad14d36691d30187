#pragma once

#include <voxcl/voxcl.h>

#include <optional>
#include <vector>

namespace voxcl::test {

// Plain loops for the measuring operations, and inputs for them. Images are packed.

/// Random values that a double holds exactly and whose sum fits 64 bits, with many ties.
Image SummableImage(const ImageFormat& format, unsigned seed);
Image RandomMask(const Grid& grid, PixelType type, unsigned seed);
Region RandomRegion(const Size3& size, unsigned seed);

void ExpectSummary(const ImageSummary& summary, const Image& image,
                   const std::optional<Region>& region = {}, const Image* mask = nullptr);

/// Checks the counts against the histogram's own edges.
void ExpectHistogram(const Histogram& histogram, const Image& image,
                     const std::optional<Region>& region = {}, const Image* mask = nullptr);

std::vector<double> ItkMedian(const ImageView& image, const Size3& radius);

/// In one frame, with every option but the window.
Spot PlainCentroid(const Image& frame, const PixelPoint& reference, const CentroidOptions& options);

/// A frame with a Gaussian spot at each of `centres`.
Image SpotFrame(const ImageFormat& format, const std::vector<PixelPoint>& centres, double sigma,
                double height = 200, double background = 0);

}  // namespace voxcl::test
