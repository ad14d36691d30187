#include "registration/memory_needs.h"

#include <algorithm>

#include "registration/demons_plan.h"
#include "registration/pair_matcher.h"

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

}  // namespace

Demand DemandOf(const RegistrationOptions& options, const ImageFormat& fixed,
                const ImageFormat& moving) {
  const Grid& grid = fixed.grid;
  const Grid& other = options.initial_field ? grid : moving.grid;
  const Demand prepared =
      AsFloats(fixed, options.fixed_mask.has_value()) +
      (options.initial_field ? Planes(grid, 1) : AsFloats(moving, options.moving_mask.has_value()));
  const Demand result = Planes(grid, grid.dimension);
  const Demand at_the_end = result + Larger(prepared, Planes(grid, 1));
  if (options.transform != TransformKind::kDeformable) return at_the_end;

  // Deformation adds the field, its momentum and its stress to the matcher's buffers.
  const double finest = FinestLevel(grid, other);
  const Grid level = LevelGrid(grid, finest);
  return Larger(at_the_end, prepared +
                                PairMatcher::DemandOf(grid, other, finest, options.metric, 1) +
                                Planes(level, grid.dimension + 1) + Planes(level, 2));
}

Demand DemandOf(const DemonsOptions& options, const ImageFormat& fixed, const ImageFormat& moving) {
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
  return solver + (iterates ? Larger(start, Larger(copies, steps)) : start);
}

}  // namespace voxcl
