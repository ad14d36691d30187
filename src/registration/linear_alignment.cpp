#include "registration/linear_alignment.h"

#include <Eigen/Dense>
#include <algorithm>
#include <utility>
#include <vector>

#include "registration/linear_stage.h"

namespace voxcl {
namespace {

constexpr int kMostSteps = 40;
constexpr double kFirstGain = 20;      // Voxels of step for each unit of force.
constexpr double kSpringShare = 0.02;  // Of the first curvature that is measured.
constexpr double kOvershoot = 1.5;     // A step, over the distance to the top.
constexpr double kGrowth = 1.25;       // Of the longest step, after one that does not overshoot.

// In voxels.
constexpr double kLongestStep = 1;
constexpr double kRoundOff = 1e-4;

/// Small changes of a linear map. Each parameter moves the grid's voxels by one unit, as an RMS, so
/// all of them weigh alike whatever the image's shape.
class Motions {
 public:
  Motions(const Grid& grid, TransformKind kind) {
    const bool rigid = kind == TransformKind::kRigid;
    const Eigen::Affine3d to_point = CentredIndexToPoint(grid);
    const Eigen::Array3d size = 2 * CentreIndex(grid).array() + 1;
    const Eigen::Matrix3d spread =
        to_point.linear() * (size / std::sqrt(12.0)).matrix().asDiagonal();
    centre_ = to_point.translation();
    const auto axes = static_cast<int>(grid.dimension);
    const Eigen::Matrix3d unit = spread.colwise().normalized();
    const auto add = [&](const Eigen::Matrix3d& rate) {
      basis_.emplace_back() << rate / (rate * spread).norm(), Eigen::Vector3d::Zero();
    };
    for (int a = 0; a < axes; ++a) {
      basis_.emplace_back() << Eigen::Matrix3d::Zero(), unit.col(a);
      for (int b = rigid ? a + 1 : 0; b < axes; ++b) {
        const Eigen::Matrix3d shear = unit.col(a) * unit.col(b).transpose();
        add(rigid ? Eigen::Matrix3d(shear - shear.transpose()) : shear);
      }
    }
  }

  [[nodiscard]] Eigen::VectorXd Gradient(PairMatcher& matcher,
                                         const Eigen::Affine3d& linear) const {
    matcher.SetLinear(linear);
    matcher.Warp();
    matcher.FindForce();
    const Eigen::Affine3d to_place =
        Eigen::Translation3d(-centre_) * IndexToPoint(matcher.GetGrid());
    matcher.Kernels().Sweep("SumMoments", matcher.Force(),
                            ToKernelMatrix(Matrix34(to_place.affine())),
                            KeepTallies{kLinearTallies});
    const std::vector<Tally> totals = matcher.Kernels().ReadTallies();
    Matrix34 moments;
    moments << totals[0].sums, totals[1].sums, totals[2].sums, totals[3].sums;
    moments /= static_cast<double>(matcher.GetGrid().VoxelCount());
    Eigen::VectorXd gradient(basis_.size());
    std::ranges::transform(basis_, gradient.begin(), [&](const Matrix34& motion) {
      return motion.cwiseProduct(moments).sum();
    });
    return gradient;
  }

  [[nodiscard]] Eigen::Affine3d Change(const Eigen::VectorXd& parameters) const {
    Matrix34 rate = Matrix34::Zero();
    for (Eigen::Index each = 0; each < parameters.size(); ++each)
      rate += parameters[each] * basis_[each];
    // Cayley's form of the exponential, which takes a rigid rate to an exact rotation.
    const Eigen::Matrix3d half = rate.leftCols<3>() / 2;
    const Eigen::Matrix3d one = Eigen::Matrix3d::Identity();
    Eigen::Affine3d change(Eigen::Matrix3d((one - half).inverse() * (one + half)));
    change.translation() = centre_ + rate.col(3) - change.linear() * centre_;
    return change;
  }

 private:
  Eigen::Vector3d centre_;
  std::vector<Matrix34> basis_;
};

}  // namespace

// BFGS on the force alone. The similarity jumps as voxels leave the overlap, so a line search on it
// would stall; a step that overshoots shortens the longest one allowed instead. A weak spring holds
// the directions that the images leave open, such as along a cylinder.
Eigen::Affine3d Align(PairMatcher& matcher, Eigen::Affine3d start, TransformKind kind,
                      double tolerance) {
  const Motions motions(matcher.GetGrid(), kind);
  Eigen::VectorXd force = motions.Gradient(matcher, start);
  const Eigen::MatrixXd one = Eigen::MatrixXd::Identity(force.size(), force.size());
  Eigen::MatrixXd gain = kFirstGain * one;
  Eigen::VectorXd moved = 0 * force;
  double spring = 0;  // Set once a curvature is measured.
  double longest = kLongestStep / 2;
  for (int count = 0; count < kMostSteps; ++count) {
    const Eigen::VectorXd gradient = force - spring * moved;
    Eigen::VectorXd step = gain * gradient;
    if (step.norm() > longest) step *= longest / step.norm();
    // Until the gain is measured, a short step says little.
    if (step.norm() <= (spring > 0 ? tolerance : kRoundOff)) break;
    start = start * motions.Change(step * matcher.Voxel());
    moved += step;
    force = motions.Gradient(matcher, start);

    const Eigen::VectorXd fall = gradient - (force - spring * moved);
    const double curvature = fall.dot(step);
    const bool overshot = curvature > kOvershoot * gradient.dot(step);
    longest = overshot ? step.norm() / 2 : std::min(kGrowth * longest, kLongestStep);
    if (curvature <= 0) {
      gain *= 2;
      continue;
    }
    if (spring == 0) {
      gain = step.squaredNorm() / curvature * one;
      spring = kSpringShare / gain(0, 0);
    }
    const Eigen::MatrixXd keep = one - step * fall.transpose() / curvature;
    gain = keep * gain * keep.transpose() + step * step.transpose() / curvature;
  }
  return start;
}

}  // namespace voxcl
