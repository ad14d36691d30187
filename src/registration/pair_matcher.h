#pragma once

#include <voxcl/registration.h>

#include "core/budget.h"
#include "registration/level_kernels.h"

namespace voxcl {

/// How alike the images are where they overlap.
struct Likeness {
  double mean = 0;     ///< Of the metric, over the voxels that are not flat.
  double voxels = 0;   ///< How many those are, for a correlation.
  double overlap = 0;  ///< A share of the fixed grid.
};

/// What a local correlation is worth. Mirrors kernels/registration/register_correlation.cl.
enum class Worth : cl_int { kSigned, kUnsigned, kSignAgreement };

/// Holds two images on one level of their pyramids, warps one onto the other, and finds the force
/// that would make them more alike.
class PairMatcher {
 public:
  static Demand DemandOf(const GridPair& grids, double finest, std::size_t more_spares);
  /// What MIND adds, if that is its finest level.
  static Demand DescriptorDemand(const GridPair& grids, double level);

  /// The buffers are made once, for levels no finer than `finest`. `images` must outlive this.
  PairMatcher(const ImagePair& images, double finest);

  /// Each of these two leaves the warped image out of date.
  void SetLevel(double voxel, Metric metric);
  void SetLinear(const Eigen::Affine3d& linear) { kernels_.SetLinear(linear); }

  void SetWorth(Worth worth) { worth_ = worth; }

  /// Samples the moving image at linear(x + field(x + reach)). The field may be empty.
  void Warp(const Buffer& field = {}, const cl_int4& reach = {});

  /// Fills Force(). With a field and its stress, that includes the elastic force.
  void FindForce(const Buffer& field = {}, const Buffer& stress = {});

  /// Waits for the device. The second one sets the linear map, and warps by it alone.
  Likeness Measure();
  Likeness Measure(const Eigen::Affine3d& linear);

  /// The MIND-SSC descriptors of the two images, and how well they match at each voxel, in a plane
  /// of `merits`. The metric must be MIND.
  [[nodiscard]] const Buffer& FixedDescriptors() const { return fixed_words_; }
  const Buffer& DescribeWarped();
  void ScoreDescriptors(const Buffer& merits, int plane);

  /// A working buffer with room for `planes` on the finest level.
  [[nodiscard]] Buffer AllocatePlanes(std::size_t planes, const char* purpose) const;
  /// One that may be swapped with Spare().
  [[nodiscard]] Buffer AllocateSpare(const char* purpose) const;

  [[nodiscard]] LevelKernels& Kernels() { return kernels_; }
  [[nodiscard]] const Grid& GetGrid() const { return kernels_.GetGrid(); }
  [[nodiscard]] Metric GetMetric() const { return metric_; }
  [[nodiscard]] double Voxel() const { return kernels_.Voxel(); }

  /// The fixed image, then the warped one.
  [[nodiscard]] const Buffer& Pair() const { return pair_; }
  [[nodiscard]] const Buffer& Moving() const { return moving_; }
  /// These two have three planes each, which any call but Warp may overwrite.
  [[nodiscard]] const Buffer& Force() const { return force_; }
  [[nodiscard]] Buffer& Spare() { return spare_; }

 private:
  void Describe(int plane, const Buffer& words);

  const ImagePair& images_;
  std::size_t plane_values_;
  std::size_t spare_values_;
  LevelKernels kernels_;
  Metric metric_ = Metric::kLocalCorrelation;
  Worth worth_ = Worth::kSigned;
  Smoothing window_;

  Buffer pair_;
  Buffer moving_;
  Buffer force_;
  Buffer spare_;

  // For MIND alone, which may be used on coarse levels only.
  std::size_t word_values_ = 0;
  Buffer fixed_words_;
  Buffer distances_;
};

}  // namespace voxcl
