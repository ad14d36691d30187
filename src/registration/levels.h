#pragma once

#include <voxcl/device_image.h>

#include <limits>

#include "registration/planes.h"

namespace voxcl {

// The levels of a pyramid in physical units. A level is named by the side of its voxels, which are
// cubes, but for the axes along which the image's own are longer.

/// The options of a kernel on working planes, whose buffers hold up to `values` floats.
BuildOptions PlaneOptions(const Runtime& runtime, std::size_t dimension, std::size_t values);

/// The same stretch of space in voxels of about that side, at least two along x.
Grid LevelGrid(const Grid& grid, double voxel);

/// The finest level with no more than `count` voxels, or the coarsest there is.
double LevelWith(const Grid& grid, double count);

struct GridPair {
  Grid fixed;
  Grid moving;

  /// The finest level that both images resolve.
  [[nodiscard]] double Finest() const;

  /// The level on which the smaller image has as many voxels as a cube of that side, or in 2D a
  /// square of twice that side.
  [[nodiscard]] double LevelOfSide(double side) const;
};

/// How many floats each of LevelSource::Shrink's buffers must hold for this level and coarser ones.
std::size_t ScratchValues(const Grid& grid, double voxel);

/// An input of a registration, from which any level can be made.
struct LevelSource {
  DeviceImage image;  ///< Packed float32, and not a number where it is absent.
  /// A level holds (value - centre) / span.
  double centre = 0;
  double span = 1;
  /// Values beyond these are padding, and absent too.
  float lowest = std::numeric_limits<float>::lowest();
  float highest = std::numeric_limits<float>::max();

  [[nodiscard]] Grid GridAt(double voxel) const { return LevelGrid(image.GetGrid(), voxel); }

  /// Queues the level into the first plane of a working buffer.
  void Shrink(double voxel, const Buffer& level, const Buffer& scratch, const Buffer& more) const;
};

struct ImagePair {
  LevelSource fixed;
  LevelSource moving;

  [[nodiscard]] std::size_t Dimension() const { return fixed.image.GetGrid().dimension; }

  [[nodiscard]] GridPair Grids() const { return {fixed.image.GetGrid(), moving.image.GetGrid()}; }
  [[nodiscard]] double Finest() const { return Grids().Finest(); }
  [[nodiscard]] double LevelOfSide(double side) const { return Grids().LevelOfSide(side); }
};

}  // namespace voxcl
