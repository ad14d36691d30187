#pragma once

#include <functional>

#include "registration/pair_matcher.h"
#include "registration/working_field.h"

namespace voxcl {

/// The deformable stage: a field ahead of the matcher's linear map, refined level by level.
class Deformation {
 public:
  /// How many iterations a level takes at most.
  static constexpr std::size_t kIterations = 40;

  /// `rough` is smoothed onto the matcher's level. `stiffness` is that of RegistrationOptions.
  Deformation(PairMatcher& matcher, const WorkingField& rough, double stiffness);

  /// Carries the field to the level that the matcher has moved to.
  void Follow();

  /// Lets voxels take over better displacements from afar, which sharpens sliding.
  void Borrow();

  /// Climbs the similarity until the field is at rest.
  /// `octave` counts the doublings from the finest level to this one. `report` gets the iterations
  /// that are done, now and then.
  void Improve(std::size_t iterations, double octave,
               const std::function<void(std::size_t)>& report);

  /// Takes out what changes from one voxel to the next, which follows noise and which no inverse
  /// could hold. Leaves the matcher warped by the result.
  const WorkingField& Finish();

 private:
  void Resample(const WorkingField& from);
  void Smooth(const Buffer& from, double sigma);

  PairMatcher& matcher_;
  LevelKernels& kernels_;
  double stiffness_;
  WorkingField field_;
  Buffer means_;   // Adam's. Borrowing keeps its best offers here,
  Buffer stress_;  // and its merits here.
};

}  // namespace voxcl
