#include "cli/preview.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

#include "core/arithmetic.h"
#include "core/pixel_traits.h"
#include "core/regions.h"

namespace voxcl::cli {
namespace {

constexpr std::size_t kPanelSide = 512;

/// The two axes of each plane that has an extent.
std::vector<std::array<std::size_t, 2>> PlanesOf(const Grid& grid) {
  std::vector<std::array<std::size_t, 2>> planes;
  for (const std::array<std::size_t, 2> plane :
       {std::array<std::size_t, 2>{0, 1}, {0, 2}, {2, 1}}) {
    if (grid.size[plane[0]] > 1 && grid.size[plane[1]] > 1) planes.push_back(plane);
  }
  if (planes.empty()) planes.push_back({0, 1});
  return planes;
}

float ValueAt(const Image& image, const Size3& index) {
  const Size3& size = image.GetGrid().size;
  const std::size_t at = (index[2] * size[1] + index[1]) * size[0] + index[0];
  return WithPixel(image.Format().type, [&](auto pixel) {
    return static_cast<float>(image.Data<decltype(pixel)>()[at]);
  });
}

/// Draws a slice to scale, in the middle of a panel. What lies outside it is left alone.
void DrawPlane(const Image& image, const std::array<std::size_t, 2>& plane, float* panel,
               std::size_t pitch) {
  const Grid& grid = image.GetGrid();
  const auto length = [&](std::size_t axis) { return static_cast<double>(grid.size[axis]); };
  const double extent = std::max(length(plane[0]) * grid.spacing[plane[0]],
                                 length(plane[1]) * grid.spacing[plane[1]]);
  for (std::size_t pixel = 0; pixel < kPanelSide * kPanelSide; ++pixel) {
    const std::array<std::size_t, 2> at{pixel % kPanelSide, pixel / kPanelSide};
    Size3 index{};
    bool inside = true;
    for (const std::size_t side : {0, 1}) {
      const std::size_t axis = plane[side];
      const double share = (static_cast<double>(at[side]) + 0.5) / kPanelSide - 0.5;
      const double position = share * extent / grid.spacing[axis] + length(axis) / 2;
      inside = inside && position >= 0 && position < length(axis);
      index[axis] = static_cast<std::size_t>(std::max(position, 0.0));
    }
    if (inside) panel[at[1] * pitch + at[0]] = ValueAt(image, index);
  }
}

}  // namespace

MiddleSlices::MiddleSlices(const ImageFormat& format) : grid_(format.grid) {
  for (const auto& plane : PlanesOf(grid_)) {
    const std::size_t across = 3 - plane[0] - plane[1];
    const Region slice = Layers(grid_.Whole(), across, grid_.size[across] / 2, 1);
    slices_.emplace_back(slice, Image(format.Part(slice).Packed()));
  }
}

MiddleSlices::MiddleSlices(const Image& image) : MiddleSlices(image.Format()) {
  Take(grid_.Whole(), image);
}

void MiddleSlices::Take(const Region& region, const ImageView& pixels) {
  for (auto& [slice, image] : slices_) {
    const std::optional<Region> both = Intersection(slice, region);
    if (both)
      CopyPixels(pixels.Part(RelativeTo(region, *both)),
                 image.MutableView().Part(RelativeTo(slice, *both)));
  }
}

std::vector<float> MiddleSlices::Sheet() const {
  const auto planes = PlanesOf(grid_);
  const Grid sheet = PreviewFormat(grid_).grid;
  std::vector<float> values(sheet.VoxelCount(), std::numeric_limits<float>::quiet_NaN());
  for (std::size_t panel = 0; panel < planes.size(); ++panel) {
    DrawPlane(slices_[panel].second, planes[panel], &values[panel * kPanelSide], sheet.size[0]);
  }
  return values;
}

Shades::Shades(const std::vector<float>& values, double clipped) {
  std::vector<float> shown{0};
  std::ranges::copy_if(values, std::back_inserter(shown),
                       [](float value) { return std::isfinite(value); });
  black_ = Quantile(shown, clipped);
  white_ = Quantile(shown, 1 - clipped);
}

std::uint8_t Shades::operator()(float value) const {
  constexpr float kWhite = 255;
  return static_cast<std::uint8_t>(
      value > black_ ? kWhite * std::min((value - black_) / (white_ - black_), 1.0F) : 0);
}

ImageFormat PreviewFormat(const Grid& grid) {
  Grid sheet{{PlanesOf(grid).size() * kPanelSide, kPanelSide, 1}};
  sheet.dimension = 2;
  return {sheet, PixelType::kUInt8};
}

Image Preview(const MiddleSlices& slices) {
  Image preview(PreviewFormat(slices.GetGrid()));
  const std::vector<float> values = slices.Sheet();
  std::ranges::transform(values, preview.Data<std::uint8_t>(), Shades(values));
  return preview;
}

ImageFormat OverlayFormat(const Grid& grid) {
  ImageFormat format = PreviewFormat(grid);
  format.grid.size[1] *= 2;
  format.components = 3;
  return format;
}

Image OverlayPreview(const Image& fixed, const Image& before, const Image& after) {
  Image overlay(OverlayFormat(fixed.GetGrid()));
  auto* channel = overlay.Data<std::uint8_t>();
  const std::vector<float> still = MiddleSlices(fixed).Sheet();
  const std::array rows{MiddleSlices(before).Sheet(), MiddleSlices(after).Sheet()};
  const Shades magenta(still);
  const Shades green(rows[1]);
  for (const std::vector<float>& moved : rows) {
    for (std::size_t pixel = 0; pixel < moved.size(); ++pixel) {
      *channel++ = magenta(still[pixel]);
      *channel++ = green(moved[pixel]);
      *channel++ = magenta(still[pixel]);
    }
  }
  return overlay;
}

}  // namespace voxcl::cli
