#include "cli/spot_preview.h"

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "cli/preview.h"
#include "core/arithmetic.h"

namespace voxcl::cli {
namespace {

using Colour = std::array<std::uint8_t, 3>;
constexpr Colour kBlue{60, 130, 230};
constexpr Colour kRed{240, 60, 60};
constexpr Colour kYellow{255, 210, 0};

std::size_t ZoomFor(const Grid& frames) {
  constexpr std::size_t kLeastSide = 1024;
  return DivideUp(kLeastSide, std::max(frames.size[0], frames.size[1]));
}

/// An enlarged frame to draw on, in the frame's own coordinates.
class Canvas {
 public:
  explicit Canvas(const Image& frame)
      : image_(SpotPreviewFormat(frame.GetGrid())), zoom_(ZoomFor(frame.GetGrid())) {
    constexpr double kClipped = 0.0005;
    const auto* values = frame.Data<float>();
    const Shades shades({values, values + frame.GetGrid().VoxelCount()}, kClipped);
    const std::size_t width = image_.GetGrid().size[0];
    for (std::size_t pixel = 0; pixel < image_.GetGrid().VoxelCount(); ++pixel) {
      const std::size_t at = pixel / width / zoom_ * (width / zoom_) + pixel % width / zoom_;
      image_.Data<Colour>()[pixel].fill(shades(values[at]));
    }
  }

  void Line(const PixelPoint& from, const PixelPoint& to, const Colour& colour) {
    const PixelPoint a = Placed(from);
    const PixelPoint b = Placed(to);
    const auto steps = static_cast<int>(std::hypot(b[0] - a[0], b[1] - a[1])) + 1;
    const Size3& size = image_.GetGrid().size;
    for (int step = 0; step <= steps; ++step) {
      const double x = a[0] + (b[0] - a[0]) * step / steps;
      const double y = a[1] + (b[1] - a[1]) * step / steps;
      if (x < 0 || y < 0 || x >= static_cast<double>(size[0]) || y >= static_cast<double>(size[1]))
        continue;
      image_.Data<Colour>()[static_cast<std::size_t>(y) * size[0] + static_cast<std::size_t>(x)] =
          colour;
    }
  }

  void Box(const PixelPoint& centre, double half_width, const Colour& colour) {
    for (const double side : {-half_width, half_width}) {
      Line({centre[0] - half_width, centre[1] + side}, {centre[0] + half_width, centre[1] + side},
           colour);
      Line({centre[0] + side, centre[1] - half_width}, {centre[0] + side, centre[1] + half_width},
           colour);
    }
  }

  void Arrow(const PixelPoint& from, const PixelPoint& step, const Colour& colour) {
    constexpr double kBarb = 0.25;
    const PixelPoint tip{from[0] + step[0], from[1] + step[1]};
    Line(from, tip, colour);
    for (const double side : {-0.5, 0.5}) {
      Line(tip,
           {tip[0] - kBarb * (step[0] + side * step[1]),
            tip[1] - kBarb * (step[1] - side * step[0])},
           colour);
    }
  }

  Image Take() { return std::move(image_); }

 private:
  // Points far outside are drawn in, so that no line is long.
  [[nodiscard]] PixelPoint Placed(PixelPoint point) const {
    for (const std::size_t axis : {0, 1}) {
      const auto side = static_cast<double>(image_.GetGrid().size[axis]);
      point[axis] = std::clamp((point[axis] + 0.5) * static_cast<double>(zoom_), -side, 2 * side);
    }
    return point;
  }

  Image image_;
  std::size_t zoom_;
};

}  // namespace

ImageFormat SpotPreviewFormat(const Grid& frames) {
  Grid sheet{{frames.size[0] * ZoomFor(frames), frames.size[1] * ZoomFor(frames), 1}};
  sheet.dimension = 2;
  return {sheet, PixelType::kUInt8, 3};
}

SpotPreview DrawSpots(const ImageView& frames, const std::vector<PixelPoint>& references,
                      const std::vector<Spot>& spots, double radius) {
  constexpr double kLargestGain = 100;
  const double half_width = radius + 0.5;
  double longest = half_width / kLargestGain;
  for (std::size_t at = 0; at < references.size(); ++at) {
    longest = std::fmax(longest, std::hypot(spots[at].shift[0], spots[at].shift[1]));
  }
  const int gain = std::max(static_cast<int>(half_width / longest), 1);

  Canvas canvas(ToFloat(frames.Slices(0, 1)));
  for (std::size_t at = 0; at < references.size(); ++at) {
    const Spot& spot = spots[at];
    canvas.Box(references[at], half_width, spot.status == SpotStatus::kOk ? kBlue : kRed);
    if (AllFinite(spot.shift))
      canvas.Arrow(references[at], {gain * spot.shift[0], gain * spot.shift[1]}, kYellow);
  }
  return {canvas.Take(), gain};
}

}  // namespace voxcl::cli
