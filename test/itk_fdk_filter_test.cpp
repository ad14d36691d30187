#include <itkCastImageFilter.h>
#include <voxcl/itk/fdk_filter.h>

#include "itk_images.h"

namespace voxcl::test {
namespace {

using Volume = Scalars<3>;
using Filter = FDKConeBeamReconstructionFilter<Volume>;

const Grid kDetector = Grid::Centred({45, 21, 1}, {2, 2, 1});
const Grid kVolume = Grid::Centred({19, 9, 17}, {2, 2, 2});

/// Has the getters of rtk::ThreeDCircularProjectionGeometry, whose angles are in radians.
class RtkGeometry : public itk::Object {
 public:
  using Self = RtkGeometry;
  using Pointer = itk::SmartPointer<Self>;
  itkSimpleNewMacro(Self);

  ScanGeometry views;
  double radius = 0;

  double GetRadiusCylindricalDetector() const { return radius; }
  auto GetSourceToIsocenterDistances() const { return Column(&ViewGeometry::source_to_isocentre); }
  auto GetSourceToDetectorDistances() const { return Column(&ViewGeometry::source_to_detector); }
  auto GetGantryAngles() const {
    return Column(&ViewGeometry::gantry_angle, itk::Math::pi_over_180);
  }
  auto GetOutOfPlaneAngles() const {
    return Column(&ViewGeometry::out_of_plane_angle, itk::Math::pi_over_180);
  }
  auto GetInPlaneAngles() const {
    return Column(&ViewGeometry::in_plane_angle, itk::Math::pi_over_180);
  }
  auto GetSourceOffsetsX() const { return Column(&ViewGeometry::source_offset_x); }
  auto GetSourceOffsetsY() const { return Column(&ViewGeometry::source_offset_y); }
  auto GetProjectionOffsetsX() const { return Column(&ViewGeometry::projection_offset_x); }
  auto GetProjectionOffsetsY() const { return Column(&ViewGeometry::projection_offset_y); }

 private:
  std::vector<double> Column(double ViewGeometry::* member, double unit = 1) const {
    std::vector<double> values;
    for (const ViewGeometry& view : views) values.push_back(view.*member * unit);
    return values;
  }
};

class NamedLikeRtks : public itk::CastImageFilter<Volume, Volume> {
 public:
  using Self = NamedLikeRtks;
  using Pointer = itk::SmartPointer<Self>;
  itkSimpleNewMacro(Self);
  const char* GetNameOfClass() const override { return "ParkerShortScanImageFilter"; }
};

Filter::Pointer FilterFor(const Image& projections, double start = 0) {
  auto filter = Filter::New();
  filter->SetInput(0,
                   ToItk<Volume>(FromValues({kVolume}, std::vector(kVolume.VoxelCount(), start))));
  filter->SetInput(1, ToItk<Volume>(projections));
  filter->InPlaceOff();
  return filter;
}

TEST(FdkFilter, AddsTheReconstructionToItsFirstInput) {
  const auto geometry = RtkGeometry::New();
  geometry->views = CircularScan({300, 450, 10, 1, 2, 0.3, 0.4, 0.5, 0.6}, 70);
  const Image projections = Project(SheppLogan(15), geometry->views, kDetector);
  const auto filter = FilterFor(projections, 5);
  filter->SetGeometry(geometry);
  filter->Update();
  filter->GetRampFilter()->SetHannCutFrequency(0.8);
  filter->GetRampFilter()->SetTruncationCorrection(0.2);
  filter->InPlaceOn();

  FdkOptions options;
  options.window = RampWindow::kHann;
  options.cut_off = 0.8;
  options.pad = 0.2;
  EXPECT_THAT(Difference(OutputOf(filter),
                         Values(Fdk(Device(), geometry->views, options).Run(projections, kVolume))),
              testing::Each(testing::DoubleNear(5, 1e-4)));
}

TEST(FdkFilter, NeverGuessesWhoWeightsAShortScan) {
  const ScanGeometry geometry = CircularScan({300, 450}, 60, 230);
  const Image projections = Project(SheppLogan(15), geometry, kDetector);
  const auto filter = FilterFor(projections);
  filter->SetGeometry(geometry);
  EXPECT_REFUSED(filter->Update(), itk::ExceptionObject, "SetRedundancyWeighting");

  const auto upstream = NamedLikeRtks::New();
  upstream->SetInput(ToItk<Volume>(projections));
  filter->SetInput(1, upstream->GetOutput());
  const std::vector<double> unweighted = OutputOf(filter);
  filter->SetRedundancyWeighting(false);
  EXPECT_EQ(OutputOf(filter), unweighted);
  filter->SetRedundancyWeighting(true);
  EXPECT_LT(
      RelativeRms(OutputOf(filter), Values(Fdk(Device(), geometry).Run(projections, kVolume))),
      1e-6);
  EXPECT_GT(RelativeRms(OutputOf(filter), unweighted), 0.1);
}

TEST(FdkFilter, AbortsAndRefusesWithItksExceptions) {
  const auto geometry = RtkGeometry::New();
  geometry->views = CircularScan({300, 450}, 30);
  const auto filter = FilterFor(Project(SheppLogan(15), geometry->views, kDetector));
  EXPECT_THROW(filter->Update(), itk::ExceptionObject);
  filter->SetGeometry(geometry);
  filter->Update();
  geometry->radius = 400;
  geometry->Modified();
  EXPECT_REFUSED(filter->Update(), itk::ExceptionObject, "cylindrical");

  geometry->radius = 0;
  filter->SetProjectionSubsetSize(10);
  filter->AddObserver(itk::ProgressEvent(), [&](const itk::EventObject& /*event*/) {
    filter->SetAbortGenerateData(filter->GetProgress() > 0.3);
  });
  EXPECT_THROW(filter->Update(), itk::ProcessAborted);
}

}  // namespace
}  // namespace voxcl::test
