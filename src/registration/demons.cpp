#include <voxcl/demons.h>
#include <voxcl/field.h>

#include <algorithm>
#include <utility>

#include "core/host_pages.h"
#include "core/paced_progress.h"
#include "core/require.h"
#include "registration/demons_plan.h"
#include "registration/intensity.h"
#include "registration/memory_needs.h"
#include "registration/pyramid.h"
#include "registration/roles.h"
#include "resample/field_input.h"

namespace voxcl {
namespace {

void RequireMaskCovers(const DeviceImage& image, const std::optional<DeviceImage>& mask,
                       const char* role) {
  if (mask) RequireCoverage(Summarise(Masked(image, mask, role)), role);
}

/// One call of Demons::Run: the levels in turn, and the reports.
class DemonsRun {
 public:
  DemonsRun(const Device& device, const DemonsOptions& options, const DeviceImage& fixed,
            const DeviceImage& moving)
      : options_(options),
        fixed_(fixed),
        moving_(moving),
        levels_(options.pyramid.empty() ? std::vector<PyramidLevel>{{{1, 1, 1}, options.iterations}}
                                        : options.pyramid),
        progress_(device.GetRuntime(), options.progress, TotalIterations()) {
    RequirePair(device, fixed, moving);
    RequireRoom(device.GetRuntime(),
                DemandOf(device.GetRuntime().GetTuning(), options, fixed.Format(), moving.Format()),
                kRegistration);
    if (options.initial_field) {
      // Smoothing would spread one bad value through the whole field.
      RequireFinite(FieldInput(device, *options.initial_field, kInitialField), kInitialField);
    } else {
      RequireOverlap(fixed.GetGrid(), moving.GetGrid(), Eigen::Affine3d::Identity(),
                     "align them first");
    }
    RequireMaskCovers(fixed, options.fixed_mask, kFixedMask);
    RequireMaskCovers(moving, options.moving_mask, kMovingMask);
    if (options.match_histograms) {
      moving_ = MatchHistogram(moving, fixed, *options.match_histograms, options.moving_mask,
                               options.fixed_mask);
    }
  }

  /// A solver on the fixed grid that holds the result.
  DemonsSolver Solve() {
    std::optional<DeviceImage> start = options_.initial_field;
    for (std::size_t level = 0; level < levels_.size() && !stopped_; ++level) {
      const Size3& shrink = levels_[level].shrink;
      DemonsSolver solver(OnLevel(fixed_, shrink, options_.fixed_mask, kFixedMask),
                          OnLevel(moving_, shrink, options_.moving_mask, kMovingMask));
      if (start) solver.SetField(*std::exchange(start, std::nullopt));
      Iterate(solver, level);
      if (level + 1 == levels_.size() && shrink == Size3{1, 1, 1}) return solver;
      start = std::move(solver).TakeField();
    }
    DemonsSolver solver(fixed_, moving_);
    solver.SetField(*start);
    return solver;
  }

 private:
  [[nodiscard]] std::size_t TotalIterations() const {
    std::size_t total = 0;
    for (const PyramidLevel& level : levels_) total += level.iterations;
    return total;
  }

  [[nodiscard]] DeviceImage OnLevel(const DeviceImage& image, const Size3& shrink,
                                    const std::optional<DeviceImage>& mask,
                                    const char* role) const {
    const DeviceImage shrunk = options_.pyramid.empty() ? image : Shrink(image, shrink);
    return mask ? Masked(shrunk, mask, role) : shrunk;
  }

  void Iterate(DemonsSolver& solver, std::size_t level) {
    const std::size_t first = done_;
    const std::size_t count = levels_[level].iterations;
    while (done_ < first + count && !stopped_) {
      ++done_;
      if (options_.observer || options_.rms_stop > 0) {
        const DemonsIteration report{level, done_ - first, solver.MeasuredStep(options_.settings)};
        stopped_ = options_.observer && !options_.observer(report);
        if (report.statistics.rms_change < options_.rms_stop) done_ = first + count;
      } else {
        solver.Step(options_.settings);
      }
      progress_.Queued(done_);
    }
    progress_.Finish();
  }

  const DemonsOptions& options_;
  DeviceImage fixed_;
  DeviceImage moving_;
  std::vector<PyramidLevel> levels_;
  PacedProgress progress_;
  std::size_t done_ = 0;
  bool stopped_ = false;
};

}  // namespace

Demons::Demons(Device device, DemonsOptions options)
    : device_(std::move(device)), options_(std::move(options)) {
  // Making a plan checks the settings.
  [[maybe_unused]] const DemonsPlan plan(options_.settings, 3);
  Require(options_.rms_stop >= 0, "the RMS stop is {}, but must be 0 (off) or more",
          options_.rms_stop);
  for (const PyramidLevel& level : options_.pyramid) {
    Require(*std::ranges::min_element(level.shrink) >= 1,
            "the shrink factors {} must be at least 1", level.shrink);
  }
}

ImageFormat Demons::FieldFormat(const Grid& grid) { return voxcl::FieldFormat(grid); }

DeviceImage Demons::Run(const DeviceImage& fixed, const DeviceImage& moving) const {
  return DemonsRun(device_, options_, fixed, moving).Solve().TakeField();
}

void Demons::Run(const DeviceImage& fixed, const DeviceImage& moving,
                 const DeviceImage& field) const {
  RequireOutput(device_, field, FieldFormat(fixed.GetGrid()), kField);
  DemonsRun(device_, options_, fixed, moving).Solve().GetField(field);
}

void Demons::RequireRoom(const ImageFormat& fixed, const ImageFormat& moving) const {
  const Runtime& runtime = device_.GetRuntime();
  voxcl::RequireRoom(runtime, DemandWithInputs(runtime, options_, fixed, moving), kRegistration);
}

Image Demons::Run(const ImageView& fixed, const ImageView& moving) const {
  RequireRoom(fixed.format, moving.format);
  Image field(FieldFormat(fixed.format.grid));
  const PageWarmer warmer(field.MutableView(), device_.GetRuntime().GetTuning().fault_threads);
  const HostOperand fixed_operand(device_, fixed, kFixed);
  const HostOperand moving_operand(device_, moving, kMoving);
  DemonsRun(device_, options_, fixed_operand.OnDevice(), moving_operand.OnDevice())
      .Solve()
      .GetField(field.MutableView());
  return field;
}

}  // namespace voxcl
