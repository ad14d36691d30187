#include "registration/linear_stage.h"

#include <Eigen/SVD>
#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "registration/block_search.h"
#include "registration/linear_alignment.h"
#include "registration/pose_search.h"

namespace voxcl {
namespace {

// The sides of levels: for climbing from each start, for judging the results, and for finishing a
// transform that no deformable stage will correct.
constexpr double kStartSide = 24;
constexpr double kJudgingSide = 48;
constexpr double kFinishingSide = 128;

// In voxels.
constexpr double kStartTolerance = 0.03;
constexpr double kTolerance = 0.003;

// Another start must do this much better than the headers' own.
constexpr double kHeaderBonus = 1.1;

// At this, seven eighths of the correlation, by its cube, is positive.
constexpr double kLeastAgreement = 0.75;

// An affine change that stretches or squeezes by more has lost the images.
constexpr double kLargestStretch = 2;

/// Fisher's z, by which a close match of a part beats a vague match of the whole.
double Evidence(const Likeness& likeness) {
  constexpr double kClosest = 0.99;
  return std::atanh(std::clamp(likeness.mean, 0.0, kClosest)) * std::sqrt(likeness.voxels);
}

// Starts are judged by MIND, since nothing is known of the images' contrast yet.
Eigen::Affine3d BestRigid(PairMatcher& matcher, const ImagePair& images,
                          std::vector<Eigen::Affine3d> starts) {
  matcher.SetLevel(images.LevelOfSide(kStartSide), Metric::kMind);
  for (Eigen::Affine3d& start : starts)
    start = Align(matcher, start, TransformKind::kRigid, kStartTolerance);
  matcher.SetLevel(images.LevelOfSide(kJudgingSide), Metric::kMind);
  std::vector<double> evidence;
  evidence.reserve(starts.size());
  for (const Eigen::Affine3d& start : starts) evidence.push_back(Evidence(matcher.Measure(start)));
  evidence[0] *= kHeaderBonus;
  return starts[std::ranges::max_element(evidence) - evidence.begin()];
}

// Where it holds, the sign of a correlation rules out half of the false matches.
Worth ChooseWorth(PairMatcher& matcher, const ImagePair& images, const Eigen::Affine3d& map) {
  matcher.SetLevel(images.LevelOfSide(kJudgingSide), Metric::kLocalCorrelation);
  matcher.SetWorth(Worth::kSignAgreement);

  const Worth worth =
      matcher.Measure(map).mean >= kLeastAgreement ? Worth::kSigned : Worth::kUnsigned;
  matcher.SetWorth(worth);
  return worth;
}

bool IsPlausible(const Eigen::Affine3d& affine, const Eigen::Affine3d& rigid) {
  const Eigen::Vector3d stretches =
      (rigid.linear().inverse() * affine.linear()).jacobiSvd().singularValues();
  return stretches[0] < kLargestStretch && stretches[2] > 1 / kLargestStretch;
}

}  // namespace

double LinearLevel(const GridPair& grids, TransformKind kind) {
  return grids.LevelOfSide(kind == TransformKind::kDeformable ? kJudgingSide : kFinishingSide);
}

double RoughLevel(const GridPair& grids, TransformKind kind) {
  const double linear = LinearLevel(grids, kind);
  return kind == TransformKind::kDeformable ? std::min(linear, BlockLevel(grids)) : linear;
}

LinearResult FindLinear(PairMatcher& matcher, const ImagePair& images,
                        const RegistrationOptions& options, const Eigen::Affine3d& start) {
  if (options.initial_field) return {start, ChooseWorth(matcher, images, start)};
  std::vector<Eigen::Affine3d> starts;
  if (!options.initial_transform) starts = SearchPoses(matcher, images);
  starts.insert(starts.begin(), start);
  const Eigen::Affine3d rigid = BestRigid(matcher, images, starts);
  const Worth worth = ChooseWorth(matcher, images, rigid);

  const TransformKind kind = std::min(options.transform, TransformKind::kAffine);
  Eigen::Affine3d linear = rigid;
  double done = std::numeric_limits<double>::infinity();
  for (const double level : {images.LevelOfSide(kStartSide), images.LevelOfSide(kJudgingSide),
                             LinearLevel(images.Grids(), options.transform)}) {
    if (level == std::exchange(done, level)) continue;
    matcher.SetLevel(level, options.metric);
    const Eigen::Affine3d better = Align(matcher, linear, kind, kTolerance);
    if (IsPlausible(better, rigid)) linear = better;
  }
  return {linear, worth};
}

}  // namespace voxcl
