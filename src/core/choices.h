#pragma once

#include <voxcl/centroid.h>
#include <voxcl/demons_solver.h>
#include <voxcl/fdk.h>
#include <voxcl/registration.h>
#include <voxcl/resampler.h>

#include <algorithm>
#include <map>
#include <string>

namespace voxcl {

/// The words by which the command line and Python choose among an option's values.
template <class Value>
using Choices = std::map<std::string, Value>;

template <class Value>
std::string WordFor(const Choices<Value>& choices, const Value& value) {
  const auto found = std::find_if(choices.begin(), choices.end(),
                                  [&](const auto& choice) { return choice.second == value; });
  return found == choices.end() ? "" : found->first;
}

inline const Choices<RampWindow> kRampWindows{{"ram-lak", RampWindow::kRamLak},
                                              {"shepp-logan", RampWindow::kSheppLogan},
                                              {"cosine", RampWindow::kCosine},
                                              {"hamming", RampWindow::kHamming},
                                              {"hann", RampWindow::kHann}};

inline const Choices<FftEngine> kFftEngines{{"clfft", FftEngine::kClFft},
                                            {"vkfft", FftEngine::kVkFft}};

inline const Choices<Interpolation> kInterpolations{{"nearest", Interpolation::kNearest},
                                                    {"linear", Interpolation::kLinear},
                                                    {"cubic", Interpolation::kCubic}};

inline const Choices<TransformKind> kTransformKinds{{"rigid", TransformKind::kRigid},
                                                    {"affine", TransformKind::kAffine},
                                                    {"deformable", TransformKind::kDeformable}};

inline const Choices<Metric> kMetrics{{"lncc", Metric::kLocalCorrelation},
                                      {"mind", Metric::kMind},
                                      {"ssd", Metric::kSquaredDifference}};

inline const Choices<DemonsVariant> kDemonsVariants{
    {"classic", DemonsVariant::kClassic},
    {"symmetric", DemonsVariant::kSymmetric},
    {"diffeomorphic", DemonsVariant::kDiffeomorphic}};

inline const Choices<std::optional<DemonsGradient>> kDemonsGradients{
    {"symmetric", DemonsGradient::kSymmetric},
    {"fixed", DemonsGradient::kFixed},
    {"warped-moving", DemonsGradient::kWarpedMoving},
    {"mapped-moving", DemonsGradient::kMappedMoving}};

inline const Choices<SumPrecision> kSumPrecisions{{"float", SumPrecision::kFloat},
                                                  {"double", SumPrecision::kDouble}};

}  // namespace voxcl
