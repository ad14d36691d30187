#include <voxcl/field.h>
#include <voxcl/registration.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "core/require.h"
#include "registration/block_search.h"
#include "registration/deformation.h"
#include "registration/intensity.h"
#include "registration/linear_stage.h"
#include "registration/memory_needs.h"
#include "registration/preparation.h"
#include "registration/roles.h"
#include "resample/field_input.h"
#include "resample/index_map.h"

namespace voxcl {
namespace {

constexpr double kLeastStiffness = 0.01;
constexpr double kMostStiffness = 100;

// The side of the last level on which voxels borrow.
constexpr double kBorrowingSide = 100;
constexpr double kLevelRatio = 1.6;
constexpr std::size_t kIterationsBetweenBorrowing = 10;

/// From the block search's to the finest, in equal ratios.
std::vector<double> DeformableLevels(const ImagePair& images) {
  const double finest = images.Finest();
  const double first = BlockLevel(images.Grids());
  const long steps = std::lround(std::log(first / finest) / std::log(kLevelRatio));
  std::vector<double> levels;
  for (long step = steps; step > 0; --step) {
    levels.push_back(
        finest * std::pow(first / finest, static_cast<double>(step) / static_cast<double>(steps)));
  }
  levels.push_back(finest);
  return levels;
}

/// One call of Registration::Run: the stages in turn. Each has a matcher of its own, so that the
/// search's memory is free again before the finest level's is taken.
class RegistrationRun {
 public:
  RegistrationRun(const RegistrationOptions& options, ImagePair images, Eigen::Affine3d start)
      : options_(options), images_(std::move(images)), start_(std::move(start)), linear_(start_) {}

  RegistrationResult<DeviceImage> Solve() && {
    if (options_.transform == TransformKind::kDeformable) {
      FindRoughField();
      Deform();
    } else {
      AlignOnly();
    }
    Require(report_.overlap > 0,
            "no alignment leaves {} and {} a voxel in common; check their masks, and that they "
            "show the same thing",
            kFixed, kMoving);
    const DeviceImage& fixed = images_.fixed.image;
    // The driver frees the stages' buffers only when their work is over.
    fixed.GetDevice().Finish();
    const DeviceImage whole(fixed.GetDevice(), FieldFormat(fixed.GetGrid()));
    field_.Export(linear_, whole);
    report_.start = FromEigen(start_);
    report_.linear = FromEigen(linear_);
    return {whole, report_};
  }

 private:
  void AlignOnly() {
    PairMatcher matcher(images_, RoughLevel(images_.Grids(), options_.transform));
    linear_ = FindLinear(matcher, images_, options_, start_).map;
    Record(matcher.Measure(linear_), matcher);
    if (options_.progress) options_.progress(1, 1);
  }

  void FindRoughField() {
    PairMatcher matcher(images_, RoughLevel(images_.Grids(), options_.transform));
    const LinearResult found = FindLinear(matcher, images_, options_, start_);
    linear_ = found.map;
    worth_ = found.worth;
    matcher.SetLevel(BlockLevel(images_.Grids()), Metric::kMind);
    matcher.SetLinear(linear_);
    field_ = SearchBlocks(matcher);
    images_.fixed.image.GetDevice().Finish();
  }

  void Deform() {
    const std::vector<double> levels = DeformableLevels(images_);
    for (const double level : levels) total_ += Work(level, Deformation::kIterations);
    PairMatcher matcher(images_, images_.Finest());
    matcher.SetLevel(levels[0], options_.metric);
    matcher.SetLinear(linear_);
    matcher.SetWorth(worth_);
    Deformation deformation(matcher, std::exchange(field_, {}), options_.stiffness);
    for (const double level : levels) {
      if (level != levels[0]) {
        matcher.SetLevel(level, options_.metric);
        deformation.Follow();
      }
      Refine(deformation, level);
    }
    field_ = deformation.Finish();
    Record(matcher.Measure(), matcher);
  }

  void Refine(Deformation& deformation, double level) {
    const double octave = std::log2(level / images_.Finest());
    // The finest level has none after it to heal the seams.
    if (level > images_.Finest() && level >= images_.LevelOfSide(kBorrowingSide)) {
      deformation.Borrow();
      deformation.Improve(kIterationsBetweenBorrowing, octave, [](std::size_t /*steps*/) {});
      deformation.Borrow();
    }
    const auto report = [&](std::size_t steps) {
      if (options_.progress) options_.progress(done_ + Work(level, steps), total_);
    };
    deformation.Improve(Deformation::kIterations, octave, report);
    report(Deformation::kIterations);
    done_ += Work(level, Deformation::kIterations);
  }

  [[nodiscard]] std::size_t Work(double level, std::size_t iterations) const {
    return iterations * images_.fixed.GridAt(level).VoxelCount();
  }

  void Record(const Likeness& after, PairMatcher& matcher) {
    report_.similarity_after = after.mean;
    report_.overlap = after.overlap;
    report_.similarity_before = matcher.Measure(start_).mean;
  }

  const RegistrationOptions& options_;
  ImagePair images_;
  Eigen::Affine3d start_;
  Eigen::Affine3d linear_;
  Worth worth_ = Worth::kSigned;
  WorkingField field_;
  RegistrationReport report_;
  std::size_t done_ = 0;
  std::size_t total_ = 0;
};

Eigen::Affine3d StartFor(const RegistrationOptions& options, const Grid& fixed,
                         const Grid& moving) {
  if (options.initial_field) return Eigen::Affine3d::Identity();
  Eigen::Affine3d start = ToEigen(options.initial_transform.value_or(Affine{}), fixed.dimension);
  Require(start.linear().fullPivLu().isInvertible(), "the initial transform flattens space");
  if (options.align_centres) {
    start.translation() =
        CentredIndexToPoint(moving).translation() - CentredIndexToPoint(fixed).translation();
  }
  RequireOverlap(fixed, moving, start,
                 options.initial_transform
                     ? "check the initial transform, which takes fixed points to moving ones"
                     : "align their centres, or give an initial transform");
  return start;
}

/// Moves the source onto the field's grid. What comes from outside it is absent.
void Prewarp(LevelSource& source, const DeviceImage& field) {
  constexpr double kAbsent = std::numeric_limits<double>::quiet_NaN();
  source.image =
      Resampler(field.GetDevice(), {Interpolation::kLinear, kAbsent}).Warp(source.image, field);
  Require(Summarise(source.image).count > 0, "{} and {} do not overlap under {}", kFixed, kMoving,
          kInitialField);
}

}  // namespace

Registration::Registration(Device device, RegistrationOptions options)
    : device_(std::move(device)), options_(std::move(options)) {
  Require(options_.stiffness >= kLeastStiffness && options_.stiffness <= kMostStiffness,
          "the stiffness is {}, but must be from {} to {}", options_.stiffness, kLeastStiffness,
          kMostStiffness);
  const std::array starts{options_.initial_transform.has_value(),
                          options_.initial_field.has_value(), options_.align_centres};
  Require(std::ranges::count(starts, true) <= 1,
          "an initial transform, an initial field and aligned centres exclude each other");
  Require(!options_.initial_field || options_.transform == TransformKind::kDeformable,
          "a rigid or affine registration cannot start from a field or a deformable transform");
}

RegistrationResult<DeviceImage> Registration::Run(const DeviceImage& fixed,
                                                  const DeviceImage& moving) const {
  RequirePair(device_, fixed, moving);
  const Grid& grid = fixed.GetGrid();
  const Eigen::Affine3d start = StartFor(options_, grid, moving.GetGrid());
  voxcl::RequireRoom(
      device_.GetRuntime(),
      DemandOf(device_.GetRuntime().GetTuning(), options_, fixed.Format(), moving.Format()),
      kRegistration);
  ImagePair images{Prepare(fixed, options_.fixed_mask, kFixed, kFixedMask),
                   Prepare(moving, options_.moving_mask, kMoving, kMovingMask)};
  if (options_.metric == Metric::kSquaredDifference) {
    images.moving.centre = images.fixed.centre;
    images.moving.span = images.fixed.span;
  }
  if (options_.initial_field) {
    RequireSameDimension(grid, kFixed, options_.initial_field->GetGrid(), kInitialField);
    const DeviceImage initial = FieldInput(device_, *options_.initial_field, kInitialField);
    RequireFinite(initial, kInitialField);
    Prewarp(images.moving, ResampleField(initial, grid));
  }
  RegistrationResult<DeviceImage> result =
      RegistrationRun(options_, std::move(images), start).Solve();
  if (options_.initial_field) result.field = ComposeFields(result.field, *options_.initial_field);
  MeasureField(result.field, result.report);
  return result;
}

void Registration::RequireRoom(const ImageFormat& fixed, const ImageFormat& moving) const {
  const Runtime& runtime = device_.GetRuntime();
  voxcl::RequireRoom(runtime, DemandWithInputs(runtime, options_, fixed, moving), kRegistration);
}

RegistrationResult<Image> Registration::Run(const ImageView& fixed, const ImageView& moving) const {
  RequireRoom(fixed.format, moving.format);
  const HostOperand fixed_operand(device_, fixed, kFixed);
  const HostOperand moving_operand(device_, moving, kMoving);
  const auto [field, report] = Run(fixed_operand.OnDevice(), moving_operand.OnDevice());
  return {field.Download(), report};
}

}  // namespace voxcl
