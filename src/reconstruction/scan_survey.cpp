#include <voxcl/scan_survey.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>

#include "core/arithmetic.h"
#include "core/host_memory.h"
#include "core/operands.h"
#include "core/regions.h"
#include "core/require.h"
#include "reconstruction/line_grid.h"
#include "reconstruction/view_frame.h"

namespace voxcl {
namespace {

Eigen::Vector2d AcrossAxis(const ViewGeometry& view) {
  return Turn(2, -view.in_plane_angle).col(0).head<2>();
}

double Interpolated(const std::vector<float>& line, double position) {
  const auto cell = std::min(static_cast<std::size_t>(position), line.size() - 2);
  return line[cell] + (position - static_cast<double>(cell)) * (line[cell + 1] - line[cell]);
}

/// The mean of the few lines around the plane of the source's orbit.
std::vector<float> CentralLine(const float* pixels, const Grid& detector, const LineGrid& grid) {
  // Enough to average out noise, and too few for the cone's angle to matter.
  constexpr std::size_t kRowsPerReach = 24;
  const auto reach = static_cast<int>(std::max<std::size_t>(2, grid.cross_pixels / kRowsPerReach));
  const auto last_row = static_cast<double>(grid.cross_pixels - 1);
  const std::size_t along_pitch = grid.transposed ? detector.size[0] : 1;
  const std::size_t cross_pitch = grid.transposed ? 1 : detector.size[0];
  std::vector<float> line(grid.pixels);
  for (std::size_t u = 0; u < grid.pixels; ++u) {
    const double centre = grid.Isocentre().y() + grid.slope * static_cast<double>(u) + grid.offset;
    for (int step = -reach; step <= reach; ++step) {
      const auto row =
          static_cast<std::size_t>(std::clamp(std::round(centre + step), 0.0, last_row));
      line[u] += pixels[u * along_pitch + row * cross_pitch] / static_cast<float>(2 * reach + 1);
    }
  }
  return line;
}

/// The central plane's rays, which a scan measures again from the other side.
class Sinogram {
 public:
  Sinogram(const ScanGeometry& geometry, const Grid& detector,
           const std::vector<std::vector<float>>& lines)
      : lines_(lines) {
    for (std::size_t view = 0; view < geometry.size(); ++view) {
      grids_.emplace_back(geometry[view], detector);
      angles_.push_back(SourceAngle(geometry[view]));
      // Three turns, so that a search never wraps.
      for (const int turn : {-1, 0, 1}) sorted_.emplace_back(angles_.back() + 2 * kPi * turn, view);
    }
    std::ranges::sort(sorted_);
    std::vector<double> gaps;
    for (std::size_t at = 1; at < sorted_.size(); ++at)
      gaps.push_back(sorted_[at].first - sorted_[at - 1].first);
    constexpr double kWithoutOpening = 0.9;
    step_ = Quantile(gaps, kWithoutOpening);
  }

  [[nodiscard]] const LineGrid& FirstGrid() const { return grids_.front(); }

  /// From 0 where opposite rays agree to 1 where they are unrelated, with the detector moved by
  /// `shift`. Every `stride`-th pixel is compared.
  [[nodiscard]] double Disagreement(double shift, std::size_t stride) const {
    constexpr std::size_t kViewsCompared = 90;
    constexpr double kLeastPairs = 16;
    double pairs = 0;
    double sum = 0;
    double squares = 0;
    double misses = 0;
    for (std::size_t view = 0; view < grids_.size();
         view += DivideUp(grids_.size(), kViewsCompared)) {
      for (std::size_t u = 0; u < grids_[view].pixels; u += stride) {
        // Off the pixel centres, so that the two sides are about equally smoothed.
        const double position = std::min(static_cast<double>(u) + 0.25, Last(view));
        const double fan = grids_[view].FanAngleAt(position + InPixels(view, shift));
        const std::optional<double> other = Ray(angles_[view] + kPi - 2 * fan, -fan, shift);
        if (!other) continue;
        const double value = Interpolated(lines_[view], position);
        pairs += 1;
        sum += value + *other;
        squares += value * value + *other * *other;
        misses += (value - *other) * (value - *other);
      }
    }
    const double spread = squares - sum * sum / (2 * pairs);
    return pairs >= kLeastPairs && spread > 0 ? misses / spread : 1;
  }

 private:
  [[nodiscard]] double Last(std::size_t view) const {
    return static_cast<double>(grids_[view].pixels - 1);
  }
  [[nodiscard]] double InPixels(std::size_t view, double shift) const {
    return shift / grids_[view].to_ray(0, 0);
  }

  /// Between the two nearest views, or from one if the scan ends within a step of `angle`.
  [[nodiscard]] std::optional<double> Ray(double angle, double fan, double shift) const {
    angle = std::remainder(angle, 2 * kPi);
    const auto after =
        std::lower_bound(sorted_.begin() + 1, sorted_.end() - 1, std::pair{angle, std::size_t{0}});
    double total = 0;
    double weights = 0;
    for (const auto& [view_angle, view] : {*(after - 1), *after}) {
      constexpr double kRoundOff = 1.001;
      const double weight = kRoundOff * step_ - std::abs(view_angle - angle);
      const double position = grids_[view].PositionOf(fan) - InPixels(view, shift);
      const bool is_seen = position >= 0 && position <= Last(view);
      if (weight <= 0 || !is_seen) continue;
      total += weight * Interpolated(lines_[view], position);
      weights += weight;
    }
    return weights > 0 ? std::optional(total / weights) : std::nullopt;
  }

  const std::vector<std::vector<float>>& lines_;
  std::vector<LineGrid> grids_;
  std::vector<double> angles_;
  std::vector<std::pair<double, std::size_t>> sorted_;
  double step_ = 0;
};

}  // namespace

ScanGeometry ShiftedAcrossAxis(ScanGeometry geometry, double shift) {
  for (ViewGeometry& view : geometry) {
    view.projection_offset_x += shift * AcrossAxis(view).x();
    view.projection_offset_y += shift * AcrossAxis(view).y();
  }
  return geometry;
}

double OffsetAcrossAxis(const ScanGeometry& geometry) {
  double sum = 0;
  for (const ViewGeometry& view : geometry) {
    sum +=
        AcrossAxis(view).dot(Eigen::Vector2d(view.projection_offset_x, view.projection_offset_y));
  }
  return sum / static_cast<double>(geometry.size());
}

ScanSurvey::ScanSurvey(ScanGeometry geometry, const Grid& detector)
    : geometry_(std::move(geometry)), detector_(detector) {
  RequireUsable(geometry_);
  detector_.size[2] = 1;
  ImageFormat{detector_}.Validate();
  sum_.resize(detector_.VoxelCount());
}

void ScanSurvey::Add(const ImageView& views) {
  const std::size_t count = views.format.grid.size[2];
  RequireHostImage(views.format, views.data, "the views");
  RequireShape(views.format, {{{detector_.size[0], detector_.size[1], count}}},
               "the stack of views");
  Require(views.format.IsPacked(), "the views must have no padding");
  Require(central_lines_.size() + count <= geometry_.size(), "the geometry has only {} views",
          geometry_.size());
  for (std::size_t view = 0; view < count; ++view) {
    const float* pixels = static_cast<const float*>(views.data) + view * sum_.size();
    std::ranges::transform(sum_, std::span(pixels, sum_.size()), sum_.begin(), std::plus<>());
    central_lines_.push_back(
        CentralLine(pixels, detector_, LineGrid(geometry_[central_lines_.size()], detector_)));
  }
}

void ScanSurvey::RequireComplete() const {
  Require(central_lines_.size() == geometry_.size(),
          "the geometry has {} views, but only {} were given", geometry_.size(),
          central_lines_.size());
}

// The axis is tried all across the detector, and then ever more finely around the best place.
double ScanSurvey::FindCentre() const {
  constexpr double kCoarseSteps = 256;
  constexpr double kFinestStep = 0.01;
  constexpr double kRefinement = 4;
  constexpr double kMostDisagreement = 0.25;
  RequireComplete();
  const Sinogram sinogram(geometry_, detector_, central_lines_);
  const LineGrid& grid = sinogram.FirstGrid();
  Require(grid.pixels >= 8, "finding the centre needs at least 8 pixels across the axis");
  const auto shift_for = [&](double axis) {
    return (grid.Isocentre().x() - axis) * grid.to_ray(0, 0);
  };

  double best = static_cast<double>(grid.pixels - 1) / 2;
  double least = 1;
  double reach = best;
  for (double step = 2 * reach / kCoarseSteps; step > kFinestStep / kRefinement;
       step /= kRefinement) {
    const auto steps = static_cast<int>(std::round(reach / step));
    const auto stride = static_cast<std::size_t>(std::max(1.0, step / 2));
    std::vector<double> scores(2 * steps + 1);
#pragma omp parallel for schedule(dynamic)
    for (int at = -steps; at <= steps; ++at) {
      scores[at + steps] = sinogram.Disagreement(shift_for(best + at * step), stride);
    }
    const auto winner = std::ranges::min_element(scores);
    least = *winner;
    best += static_cast<double>(winner - scores.begin() - steps) * step;
    reach = step;
  }
  Require(least < kMostDisagreement,
          "no position of the rotation axis makes opposite rays agree. Check the angles, and the "
          "detector's roll, which is 90 or 270 degrees if the axis lies along the images' rows");
  return shift_for(best);
}

// Turning smears the object along the ramp's direction in the mean view, but not the detector's
// own errors. A running median removes the narrow ones and keeps edges.
Image ScanSurvey::RingOffsets() const {
  constexpr std::size_t kLeastRadius = 4;
  constexpr std::size_t kPixelsPerRadius = 128;
  RequireComplete();
  const LineGrid grid(geometry_.front(), detector_);
  const std::size_t pitch = grid.transposed ? detector_.size[0] : 1;
  const std::size_t radius = std::max(kLeastRadius, grid.pixels / kPixelsPerRadius);
  Image offsets({detector_});
#pragma omp parallel for
  for (std::size_t pixel = 0; pixel < sum_.size(); ++pixel) {
    const std::size_t u = pixel / pitch % grid.pixels;
    const std::size_t reach = std::min({radius, u, grid.pixels - 1 - u});
    std::vector<double> window;
    for (std::size_t at = pixel - reach * pitch; at <= pixel + reach * pitch; at += pitch)
      window.push_back(sum_[at]);
    offsets.Data<float>()[pixel] = static_cast<float>((sum_[pixel] - Quantile(window, 0.5)) /
                                                      static_cast<double>(geometry_.size()));
  }
  return offsets;
}

ScanSurvey SurveyScan(const Device& device, const ImageSource& projections,
                      const ScanGeometry& geometry, const Correction& correction,
                      const Progress& progress) {
  const Grid& stack = projections.GetGrid();
  ScanSurvey survey(geometry, stack);
  InLayers(stack.Whole(), 2, HostScratchBytes() / ImageFormat{stack}.SlicePitch(),
           [&](const Region& views) {
             survey.Add(ToLineIntegrals(device, projections.Read(views), correction));
             if (progress) progress(views.first[2] + views.size[2], stack.size[2]);
           });
  return survey;
}

}  // namespace voxcl
