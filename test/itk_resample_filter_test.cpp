#include <itkAffineTransform.h>
#include <itkNearestNeighborExtrapolateImageFunction.h>
#include <itkStreamingImageFilter.h>
#include <voxcl/itk/resample_filter.h>

#include "itk_images.h"

namespace voxcl::test {
namespace {

using Input = Scalars<3, short>;
using Output = Scalars<3, unsigned char>;
using Ours = ResampleImageFilter<Input, Output>;
using Itks = Ours::Superclass;

const Grid kGrid = ObliqueGrid({31, 22, 13});

void SetUpTurn(Itks& filter) {
  // The values reach past both ends of the output's range.
  std::vector<double> values = Values(Waves({kGrid}, 0));
  for (double& value : values) value = 2 * value - 100;
  const auto input = ToItk<Input>(FromValues({kGrid}, values));
  const auto transform = itk::AffineTransform<double, 3>::New();
  transform->SetCenter(itk::Point<double, 3>(kGrid.PointAt({15, 10, 6}).data()));
  transform->Rotate(0, 1, 0.3);
  transform->Shear(2, 0, 0.1);
  filter.SetInput(input);
  filter.SetTransform(transform);
  filter.SetReferenceImage(input);
  filter.UseReferenceImageOn();
  filter.SetDefaultPixelValue(7);
}

void ExpectLikeItk(const std::function<void(Itks&)>& change, bool on_device, unsigned pieces = 1) {
  const auto run = [&](Itks& filter) {
    SetUpTurn(filter);
    change(filter);
    const auto streamer = itk::StreamingImageFilter<Output, Output>::New();
    streamer->SetInput(filter.GetOutput());
    streamer->SetNumberOfStreamDivisions(pieces);
    return OutputOf(streamer);
  };
  const auto ours = Ours::New();
  const std::vector<double> difference = Difference(run(*ours), run(*Itks::New()));
  EXPECT_EQ(ours->GetRanOnDevice(), on_device);
  // A value that is within rounding of a whole number may be cut to either side.
  EXPECT_THAT(difference, testing::Each(testing::DoubleNear(0, 1)));
  EXPECT_GE(std::ranges::count(difference, 0), 0.999 * difference.size());
}

TEST(ResampleFilter, CastsAsItkDoesWithEachInterpolator) {
  for (const unsigned pieces : {1, 3}) {
    ExpectLikeItk([](Itks& /*filter*/) {}, true, pieces);
    ExpectLikeItk(
        [](Itks& filter) {
          filter.SetInterpolator(itk::BSplineInterpolateImageFunction<Input>::New());
        },
        true, pieces);
    ExpectLikeItk(
        [](Itks& filter) {
          filter.SetInterpolator(itk::NearestNeighborInterpolateImageFunction<Input>::New());
        },
        true, pieces);
  }
}

TEST(ResampleFilter, FollowsADisplacementField) {
  for (const Grid& grid : {kGrid, ObliqueGrid({9, 9, 9})}) {
    const auto transform = itk::DisplacementFieldTransform<double, 3>::New();
    transform->SetDisplacementField(ToItk<Field<3, double>>(SmoothField(grid, 2)));
    ExpectLikeItk([&](Itks& filter) { filter.SetTransform(transform); }, grid.Matches(kGrid));
  }
}

TEST(ResampleFilter, RunsItksCodeForWhatTheDeviceCannotDo) {
  ExpectLikeItk(
      [](Itks& filter) {
        const auto quintic = itk::BSplineInterpolateImageFunction<Input>::New();
        quintic->SetSplineOrder(5);
        filter.SetInterpolator(quintic);
      },
      false);
  ExpectLikeItk(
      [](Itks& filter) {
        filter.SetExtrapolator(itk::NearestNeighborExtrapolateImageFunction<Input, double>::New());
      },
      false);

  const auto vectors = ResampleImageFilter<Field<2>, Field<2>>::New();
  const auto field = ToItk<Field<2>>(SmoothField(ObliqueGrid({5, 4, 1}, 2), 1));
  vectors->SetInput(field);
  vectors->SetOutputParametersFromImage(field);
  EXPECT_LT(LargestDifference(OutputOf(vectors), ItkValues(field.GetPointer())), 1e-6);
}

TEST(ResampleFilter, IsReusableAtAnotherSizeAndKeepsNoDeviceMemory) {
  const Device device;
  const auto filter = Ours::New();
  filter->SetDevice(device);
  for (const std::size_t side : {16, 32, 16}) {
    const Image image = RandomImage({{{side, side, side}}, PixelType::kUInt8}, 1);
    const auto input = ToItk<Input>(image);
    filter->SetInput(input);
    filter->SetOutputParametersFromImage(input);
    EXPECT_EQ(OutputOf(filter), Values(image));
    EXPECT_TRUE(filter->GetRanOnDevice());
  }
  EXPECT_EQ(device.Statistics().memory_in_use, 0);
}

TEST(ResampleFilter, CanBeAbortedAndRunsOnlyWhenSomethingChanged) {
  const auto filter = Ours::New();
  SetUpTurn(*filter);
  int runs = 0;
  filter->AddObserver(itk::EndEvent(), [&](const itk::EventObject& /*event*/) { ++runs; });
  const auto tag = filter->AddObserver(
      itk::ProgressEvent(),
      [&](const itk::EventObject& /*event*/) { filter->AbortGenerateDataOn(); });
  EXPECT_THROW(filter->Update(), itk::ProcessAborted);
  filter->RemoveObserver(tag);
  filter->Update();
  filter->Update();
  EXPECT_EQ(runs, 1);
}

}  // namespace
}  // namespace voxcl::test
