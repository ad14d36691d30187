#pragma once

#include <voxcl/resampler.h>

#include <optional>

#include "core/budget.h"
#include "core/image_part.h"
#include "resample/index_map.h"
#include "resample/sampler.h"

namespace voxcl {

/// One resampling, which can run on any tile of its output: what that reads, and the kernels.
class ResamplePass {
 public:
  /// With no transform, the positions are shifted by a field on the output's grid.
  ResamplePass(Runtime& runtime, const ImageFormat& input, const ImageFormat& output,
               const ResampleOptions& options, const std::optional<Affine>& transform);

  /// The voxels that a tile depends on, if its field stays within `displacements`.
  [[nodiscard]] Region Reach(const Region& tile, const Eigen::AlignedBox3d& displacements) const;

  /// The most voxels of the input that one of the output steps along an axis.
  [[nodiscard]] double Stride() const { return map_.leftCols<3>().cwiseAbs().maxCoeff(); }

  /// What Run allocates for a box of the input.
  [[nodiscard]] Demand DemandOf(const Region& box) const;

  /// `input` holds `box`, and the others hold `tile`. The field is float32.
  void Run(const ImagePart& input, const Region& box, const ImagePart& output,
           const std::optional<ImagePart>& field, const Region& tile) const;

 private:
  [[nodiscard]] bool IsCubic() const { return method_ == "CUBIC"; }
  void Launch(const ImagePart& source, const KernelSampler& sampler, const Region& box,
              const ImagePart& output, const std::optional<ImagePart>& field,
              const Region& tile) const;

  Runtime& runtime_;
  Grid input_;
  Matrix34 map_;
  FixedPointMap fixed_point_;
  std::array<bool, 3> on_grid_{};
  cl_int4 blend_;
  RawArgument fill_;
  PixelPath path_;
  std::string_view method_ = "LINEAR";
};

}  // namespace voxcl
