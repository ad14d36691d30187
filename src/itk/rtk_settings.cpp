#include <itkProcessObject.h>
#include <voxcl/itk/rtk_settings.h>

#include <string_view>
#include <utility>

namespace voxcl {

FdkOptions RampFilterSettings::Options(bool weighted) const {
  FdkOptions options;
  options.correction.line_integrals = true;
  options.hann_y = m_HannCutFrequencyY;
  options.pad = m_TruncationCorrection;
  if (weighted) {
    constexpr double kWiderThanAnyGap = 361;
    options.short_scan_gap = kWiderThanAnyGap;
    options.half_fan = false;
  }
  for (const auto& [window, cut_off] :
       {std::pair{RampWindow::kHann, m_HannCutFrequency},
        std::pair{RampWindow::kCosine, m_CosineCutFrequency},
        std::pair{RampWindow::kHamming, m_HammingFrequency},
        std::pair{RampWindow::kRamLak, m_RamLakCutFrequency},
        std::pair{RampWindow::kSheppLogan, m_SheppLoganCutFrequency}}) {
    if (cut_off <= 0) continue;
    options.window = window;
    options.cut_off = cut_off;
    break;
  }
  return options;
}

bool HasRedundancyWeights(const itk::DataObject& projections) {
  for (auto source = projections.GetSource(); source.IsNotNull();) {
    const std::string_view name = source->GetNameOfClass();
    for (const char* weighting : {"ParkerShortScan", "DisplacedDetector"}) {
      if (name.contains(weighting)) return true;
    }
    const auto inputs = source->GetIndexedInputs();
    if (inputs.empty() || inputs[0].IsNull()) break;
    source = inputs[0]->GetSource();
  }
  return false;
}

}  // namespace voxcl
