#include "registration/memory_needs.h"

#include <algorithm>

#include "registration/block_search.h"
#include "registration/demons_plan.h"
#include "registration/linear_stage.h"
#include "registration/pair_matcher.h"
#include "registration/tallies.h"

namespace voxcl {
namespace {

Demand Planes(const Grid& grid, std::size_t planes, std::size_t buffers = 1) {
  return Demand::Buffers(PlaneBytes(planes * grid.VoxelCount()), buffers);
}

/// See Masked.
Demand AsFloats(const ImageFormat& image, bool changed) {
  return Planes(image.grid, 1,
                changed || image.type != PixelType::kFloat32 || !image.IsPacked() ? 1 : 0);
}

Demand Larger(const Demand& a, const Demand& b) {
  return {std::max(a.total, b.total), std::max(a.largest, b.largest)};
}

/// The linear stage and, before a deformation, the search for large motion.
Demand RoughDemand(const Tuning& tuning, const RegistrationOptions& options,
                   const GridPair& grids) {
  const bool deforms = options.transform == TransformKind::kDeformable;
  const double linear = LinearLevel(grids, options.transform);
  const double finest = RoughLevel(grids, options.transform);
  // Starts are judged by descriptors, whatever the metric.
  const double described = deforms || options.metric == Metric::kMind
                               ? finest
                               : LinearLevel(grids, TransformKind::kDeformable);
  return PairMatcher::DemandOf(grids, finest, 0) + PairMatcher::DescriptorDemand(grids, described) +
         Tallies::DemandOf(tuning, LevelGrid(grids.fixed, linear).size, kLinearTallies) +
         (deforms ? SearchDemand(grids) : Demand{});
}

/// Deformation adds the field, its momentum and its stress to the matcher's buffers.
Demand DeformationDemand(const Tuning& tuning, const RegistrationOptions& options,
                         const GridPair& grids) {
  if (options.transform != TransformKind::kDeformable) return {};
  const Grid level = LevelGrid(grids.fixed, grids.Finest());
  const bool describes = options.metric == Metric::kMind;
  return PairMatcher::DemandOf(grids, grids.Finest(), 1) +
         (describes ? PairMatcher::DescriptorDemand(grids, grids.Finest()) : Demand{}) +
         Planes(level, level.dimension + 1) + Planes(level, 2) +
         Tallies::DemandOf(tuning, level.size);
}

}  // namespace

Demand DemandOf(const Tuning& tuning, const RegistrationOptions& options, const ImageFormat& fixed,
                const ImageFormat& moving) {
  const Grid& grid = fixed.grid;
  const Grid& other = options.initial_field ? grid : moving.grid;
  const Demand prepared =
      AsFloats(fixed, options.fixed_mask.has_value()) +
      (options.initial_field ? Planes(grid, 1) : AsFloats(moving, options.moving_mask.has_value()));
  const Demand result = Planes(grid, grid.dimension);
  const Demand at_the_end =
      result + Larger(prepared, Planes(grid, 1) + Tallies::DemandOf(tuning, grid.size));
  return Larger(at_the_end, prepared + Larger(RoughDemand(tuning, options, {grid, other}),
                                              DeformationDemand(tuning, options, {grid, other})));
}

Demand DemandOf(const Tuning& tuning, const DemonsOptions& options, const ImageFormat& fixed,
                const ImageFormat& moving) {
  const Grid& grid = fixed.grid;
  const DemonsPlan plan(options.settings, grid.dimension);
  const bool pyramid = !options.pyramid.empty();
  // After a last level that is coarser, a solver only resamples its field.
  const bool iterates = !pyramid || options.pyramid.back().shrink == Size3{1, 1, 1};
  const Demand solver = Planes(grid, 1) + Planes(moving.grid, 1) + Planes(grid, grid.dimension, 2) +
                        Planes(moving.grid, 1, options.match_histograms ? 1 : 0);
  const Demand copies = Planes(grid, 1, pyramid || options.fixed_mask ? 1 : 0) +
                        Planes(moving.grid, 1, pyramid || options.moving_mask ? 1 : 0);
  const Demand steps = Planes(grid, grid.dimension, plan.KeepsUpdateApart() ? 1 : 0) +
                       Planes(grid, 1, plan.IsClassic() ? 0 : 1);
  const Demand start =
      Planes(grid, grid.dimension, options.pyramid.size() > 1 || !iterates ? 1 : 0);
  const bool measures = options.observer || options.rms_stop > 0;
  const Demand tallies = measures ? Tallies::DemandOf(tuning, grid.size) : Demand{};
  return solver + (iterates ? Larger(start, Larger(copies, steps + tallies)) : start);
}

}  // namespace voxcl
