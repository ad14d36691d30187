#pragma once

#include <voxcl/registration.h>

#include "registration/planes.h"

namespace voxcl {

/// A displacement field in working planes. An empty one is zero.
struct WorkingField {
  Buffer planes;
  Grid grid;

  /// Queues the same field on another grid. `options` come from PlaneOptions.
  void Resample(Runtime& runtime, const BuildOptions& options, const Grid& to,
                const Buffer& result) const;

  /// Queues the field of x -> linear(x + this(x)), on the grid of `whole`.
  void Export(const Eigen::Affine3d& linear, const DeviceImage& whole) const;
};

/// Fills in the largest displacement and the folded share of a float32 field, which ends with the
/// report's linear part.
void MeasureField(const DeviceImage& field, RegistrationReport& report);

}  // namespace voxcl
