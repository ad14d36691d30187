#pragma once

#include <itkDataObject.h>
#include <itkMath.h>
#include <itkObjectFactory.h>
#include <voxcl/error.h>
#include <voxcl/fdk.h>
#include <voxcl/itk/export.h>

namespace voxcl {

// What an RTK program sets up around its FDK filter, in voxcl's terms. None of it needs RTK.

/// The settings of rtk::FFTRampImageFilter. Of several windows, the first below that is not 0
/// counts.
class VOXCL_ITK_EXPORT RampFilterSettings : public itk::Object {
 public:
  using Self = RampFilterSettings;
  using Pointer = itk::SmartPointer<Self>;
  itkSimpleNewMacro(Self);

  itkSetMacro(HannCutFrequency, double);
  itkGetConstMacro(HannCutFrequency, double);
  itkSetMacro(CosineCutFrequency, double);
  itkGetConstMacro(CosineCutFrequency, double);
  itkSetMacro(HammingFrequency, double);
  itkGetConstMacro(HammingFrequency, double);
  itkSetMacro(RamLakCutFrequency, double);
  itkGetConstMacro(RamLakCutFrequency, double);
  itkSetMacro(SheppLoganCutFrequency, double);
  itkGetConstMacro(SheppLoganCutFrequency, double);
  itkSetMacro(HannCutFrequencyY, double);
  itkGetConstMacro(HannCutFrequencyY, double);
  itkSetMacro(TruncationCorrection, double);
  itkGetConstMacro(TruncationCorrection, double);

  /// For line integrals, which have their short-scan and half-fan weights already if `weighted`.
  [[nodiscard]] FdkOptions Options(bool weighted) const;

 private:
  double m_HannCutFrequency = 0;
  double m_CosineCutFrequency = 0;
  double m_HammingFrequency = 0;
  double m_RamLakCutFrequency = 0;
  double m_SheppLoganCutFrequency = 0;
  double m_HannCutFrequencyY = 0;
  double m_TruncationCorrection = 0;
};

/// Whether RTK's short-scan or displaced-detector filter is in the pipeline that makes
/// `projections`.
VOXCL_ITK_EXPORT bool HasRedundancyWeights(const itk::DataObject& projections);

/// Converts an rtk::ThreeDCircularProjectionGeometry.
template <class TGeometry>
ScanGeometry FromRtk(const TGeometry& geometry) {
  if (geometry.GetRadiusCylindricalDetector() != 0) {
    throw InvalidArgument("the detector is cylindrical, but voxcl's FDK needs a flat one");
  }
  const auto degrees = [](double radians) { return radians * 180 / itk::Math::pi; };
  ScanGeometry views;
  for (std::size_t view = 0; view < geometry.GetGantryAngles().size(); ++view) {
    views.push_back(
        {geometry.GetSourceToIsocenterDistances()[view],
         geometry.GetSourceToDetectorDistances()[view], degrees(geometry.GetGantryAngles()[view]),
         degrees(geometry.GetOutOfPlaneAngles()[view]), degrees(geometry.GetInPlaneAngles()[view]),
         geometry.GetSourceOffsetsX()[view], geometry.GetSourceOffsetsY()[view],
         geometry.GetProjectionOffsetsX()[view], geometry.GetProjectionOffsetsY()[view]});
  }
  return views;
}

}  // namespace voxcl
