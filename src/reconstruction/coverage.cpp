#include "reconstruction/coverage.h"

#include <algorithm>
#include <cmath>

#include "core/arithmetic.h"
#include "core/require.h"
#include "reconstruction/line_grid.h"
#include "reconstruction/view_frame.h"

namespace voxcl {
namespace {

double Degrees(double radians) { return radians / kRadiansPerDegree; }

double Wrapped(double angle, double period) { return angle - period * std::floor(angle / period); }

/// The source's angles, sorted around a circle of `period`.
class Circle {
 public:
  Circle(const ScanGeometry& geometry, double period) : period_(period) {
    for (std::size_t view = 0; view < geometry.size(); ++view) {
      sorted_.emplace_back(Wrapped(SourceAngle(geometry[view]), period), view);
    }
    std::ranges::sort(sorted_);
    for (std::size_t at = 0; at < sorted_.size(); ++at) {
      gaps_.push_back(sorted_[Next(at)].first - sorted_[at].first + (Next(at) == 0 ? period : 0));
    }
    widest_ = std::ranges::max_element(gaps_) - gaps_.begin();
  }

  /// Few views make wide gaps too, but where a scan stops short, one stands out.
  [[nodiscard]] bool IsOpen(double least_gap_degrees) const {
    constexpr double kStandsOut = 2.5;
    return gaps_.size() > 1 && Degrees(gaps_[widest_]) >= least_gap_degrees &&
           gaps_[widest_] > kStandsOut * Step();
  }

  [[nodiscard]] double Arc() const { return period_ - gaps_[widest_]; }

  /// The widest gap within the arc.
  [[nodiscard]] double Step() const {
    std::vector<double> others = gaps_;
    others[widest_] = 0;
    return *std::ranges::max_element(others);
  }

  /// Each view stands for half of the way to each neighbour, but not into an opening.
  [[nodiscard]] std::vector<double> Shares(bool open, double scale) const {
    std::vector<double> shares(sorted_.size());
    for (std::size_t at = 0; at < sorted_.size(); ++at) {
      const double gap =
          open && at == widest_ ? Arc() / static_cast<double>(gaps_.size() - 1) : gaps_[at];
      shares[sorted_[at].second] += scale * gap / 2;
      shares[sorted_[Next(at)].second] += scale * gap / 2;
    }
    return shares;
  }

  [[nodiscard]] std::vector<double> Progress() const {
    std::vector<double> progress(sorted_.size());
    for (const auto& [angle, view] : sorted_) {
      progress[view] = Wrapped(angle - sorted_[Next(widest_)].first, period_);
    }
    return progress;
  }

 private:
  [[nodiscard]] std::size_t Next(std::size_t at) const { return (at + 1) % sorted_.size(); }

  double period_;
  std::vector<std::pair<double, std::size_t>> sorted_;
  std::vector<double> gaps_;
  std::size_t widest_ = 0;
};

void RequireAxisOnDetector(const LineGrid& lines, const Grid& detector, std::size_t view) {
  constexpr double kLeastMargin = 2;
  const double axis = lines.Isocentre().x();
  const Vector3 centred = Grid::Centred(detector.size, detector.spacing).origin;
  Require(
      axis > kLeastMargin && axis < static_cast<double>(lines.pixels - 1) - kLeastMargin,
      "in view {} the rotation axis falls at pixel {:.1f} of {}: off the detector or at its edge. "
      "The images have spacing {:g},{:g} and origin {:g},{:g}, where a centred origin is "
      "{:g},{:g}. "
      "If they lack their geometry, give --pixel-size, or --newspacing and --neworigin",
      view, axis, lines.pixels, detector.spacing[0], detector.spacing[1], detector.origin[0],
      detector.origin[1], centred[0], centred[1]);
}

void MeasureFan(const ScanGeometry& geometry, const Grid& detector, Coverage& coverage) {
  double behind = kPi;
  double ahead = kPi;
  for (std::size_t view = 0; view < geometry.size(); ++view) {
    const LineGrid lines(geometry[view], detector);
    RequireAxisOnDetector(lines, detector, view);
    const double first = lines.FanAngleAt(0);
    const double last = lines.FanAngleAt(static_cast<double>(lines.pixels - 1));
    behind = std::min(behind, -std::min(first, last));
    ahead = std::min(ahead, std::max(first, last));
  }
  const double sign = ahead >= behind ? 1 : -1;
  coverage.narrow_side = sign * std::min(ahead, behind);
  coverage.wide_side = sign * std::max(ahead, behind);
}

// A gantry's sag moves the source by a pixel or two. A helix moves it steadily, and much farther.
void RequireCircular(const ScanGeometry& geometry, const Grid& detector) {
  constexpr double kShareOfDetector = 0.1;
  constexpr double kSteady = 0.98;
  constexpr std::size_t kLeastViews = 8;
  if (geometry.size() < kLeastViews || IsParallel(geometry.front())) return;
  const auto count = static_cast<Eigen::Index>(geometry.size());
  const Eigen::ArrayXd heights = Eigen::ArrayXd::NullaryExpr(
      count, [&](Eigen::Index view) { return SourceOf(geometry[view]).y(); });
  const LineGrid lines(geometry.front(), detector);
  const double covered = static_cast<double>(lines.cross_pixels) / std::abs(lines.projection(1, 1));
  const double travel = heights.maxCoeff() - heights.minCoeff();
  const double steadiness = (heights - heights.mean())
                                .matrix()
                                .normalized()
                                .dot(Eigen::VectorXd::LinSpaced(count, -1, 1).normalized());
  Require(travel < kShareOfDetector * covered || std::abs(steadiness) < kSteady,
          "the source moves steadily by {:.4g} along the rotation axis; helical scans are not "
          "supported",
          travel);
}

// Views a step apart stand for one step more than the arc between the outer two.
bool Reaches(const Circle& circle, double arc) {
  constexpr double kRoundedAngles = 1.5;
  return circle.Arc() + kRoundedAngles * circle.Step() >= arc;
}

void RequireEnoughArc(const Circle& circle, double needed, const FdkOptions& options) {
  const double arc = Degrees(circle.Arc());
  const bool like_radians = arc > 3 && arc < 6.6;
  Require(options.limited_angle || Reaches(circle, needed),
          "the views cover an arc of {:.4g} degrees, but this scan needs {:.4g}. {}", arc,
          Degrees(needed),
          like_radians ? "The angles look like radians; they must be in degrees"
                       : "To go on with the streaks of a limited angle, give --limited-angle");
}

void RequireNoHalfFan(const Coverage& coverage, const FdkOptions& options) {
  // Below this ratio of the sides, the detector was shifted to widen the field of view.
  constexpr double kHalfFanRatio = 0.25;
  const double ratio = coverage.narrow_side / coverage.wide_side;
  Require(ratio >= kHalfFanRatio || !options.half_fan,
          "this is a short scan ({:.4g} degrees) with a half fan, which covers only the inner "
          "{:.0f}% of "
          "the field of view. If the object fits in that, give --nodisplaced",
          coverage.kind.arc_degrees, 100 * ratio);
}

void CoverShortScan(const Circle& circle, const FdkOptions& options, Coverage& coverage) {
  RequireEnoughArc(circle, kPi + 2 * std::abs(coverage.narrow_side), options);
  coverage.kind.short_scan = true;
  coverage.overscan = (circle.Arc() - kPi) / 2;
  coverage.shares = circle.Shares(true, 0.5);
}

// Half a turn later a parallel view repeats, so the views are spread over a half circle.
void CoverParallelArc(const ScanGeometry& geometry, const Circle& circle, const FdkOptions& options,
                      Coverage& coverage) {
  RequireEnoughArc(circle, kPi, options);
  coverage.shares = Circle(geometry, kPi).Shares(!Reaches(circle, kPi), 1);
}

}  // namespace

Coverage FindCoverage(const ScanGeometry& geometry, const Grid& detector,
                      const FdkOptions& options) {
  // RTK's threshold: a shift of 2.5% of the detector's width.
  constexpr double kHalfFanImbalance = 0.05;
  Coverage coverage;
  coverage.kind.parallel = IsParallel(geometry.front());
  MeasureFan(geometry, detector, coverage);
  RequireCircular(geometry, detector);

  const Circle circle(geometry, 2 * kPi);
  coverage.progress = circle.Progress();
  if (circle.IsOpen(options.short_scan_gap)) {
    coverage.kind.arc_degrees = Degrees(circle.Arc());
    if (coverage.kind.parallel) {
      CoverParallelArc(geometry, circle, options, coverage);
    } else {
      CoverShortScan(circle, options, coverage);
    }
    RequireNoHalfFan(coverage, options);
    return coverage;
  }
  const double imbalance =
      (coverage.wide_side - coverage.narrow_side) / (coverage.wide_side + coverage.narrow_side);
  coverage.kind.half_fan = options.half_fan && imbalance >= kHalfFanImbalance;
  coverage.shares = circle.Shares(false, 0.5);
  return coverage;
}

}  // namespace voxcl
