#include <itkMultiResolutionPDEDeformableRegistration.h>
#include <itkNearestNeighborInterpolateImageFunction.h>
#include <malloc.h>
#include <voxcl/itk/demons_filters.h>
#include <voxcl/itk/filter_factory.h>

#include "itk_images.h"
#include "itk_reference.h"

// With both namespaces in use, neither may hide the other.
using namespace voxcl;
using namespace voxcl::test;

namespace {

constexpr double kTolerance = 1e-4;

using Volume = Scalars<3>;
using Classic = voxcl::DemonsRegistrationFilter<Volume, Volume, Field<3>>;
using ItksClassic = itk::DemonsRegistrationFilter<Volume, Volume, Field<3>>;

template <class Filter>
void SetImages(Filter& filter, const Size3& size = {19, 14, 9}) {
  using Images = Filter::FixedImageType;
  constexpr std::size_t kDimension = Images::ImageDimension;
  const Grid grid = ObliqueGrid({size[0], size[1], kDimension == 3 ? size[2] : 1}, kDimension);
  filter.SetFixedImage(ToItk<Images>(Waves({grid}, 0)));
  filter.SetMovingImage(ToItk<Images>(Waves({grid}, 1.5)));
}

/// Runs one scenario on voxcl's filter and on ITK's, and compares the field, the events and
/// whatever the scenario logs.
template <class Filter, class Scenario>
void ExpectLikeItk(const Scenario& scenario, bool on_device = true) {
  const auto run = [&](auto& filter) {
    std::vector<double> log;
    std::string events;
    filter.AddObserver(itk::AnyEvent(), [&](const itk::EventObject& event) {
      if (!itk::ModifiedEvent().CheckEvent(&event)) events += event.GetEventName();
    });
    SetImages(filter);
    scenario(filter, log);
    log.insert(log.end(), {filter.GetMetric(), filter.GetRMSChange(),
                           static_cast<double>(filter.GetElapsedIterations())});
    filter.RemoveAllObservers();
    return std::tuple{ItkValues(filter.GetOutput()), log, events};
  };
  const auto ours = Filter::New();
  const auto [field, log, events] = run(static_cast<Filter::Superclass&>(*ours));
  const auto [itks_field, itks_log, itks_events] = run(*Filter::Superclass::New());
  EXPECT_EQ(ours->GetRanOnDevice(), on_device);
  EXPECT_LT(Rms(Difference(field, itks_field)), kTolerance);
  EXPECT_THAT(log, testing::Pointwise(testing::DoubleNear(10 * kTolerance), itks_log));
  EXPECT_EQ(events, itks_events);
}

template <class Filter, class Action>
void OnIteration(Filter& filter, std::size_t iteration, const Action& action) {
  filter.AddObserver(itk::IterationEvent(),
                     [&filter, iteration, action](const itk::EventObject& /*event*/) {
                       if (filter.GetElapsedIterations() == iteration) action();
                     });
}

TEST(DemonsFilters, PassOnTheirSettings) {
  const auto common = [](auto& filter) {
    filter.SetStandardDeviations(1.5);
    filter.SmoothUpdateFieldOn();
    filter.SetMaximumError(0.05);
    filter.SetIntensityDifferenceThreshold(0.5);
    filter.SetMaximumRMSError(0.2);
    filter.Update();
  };
  ExpectLikeItk<Classic>([&](auto& filter, auto& /*log*/) {
    filter.UseMovingImageGradientOn();
    common(filter);
  });
  ExpectLikeItk<
      voxcl::FastSymmetricForcesDemonsRegistrationFilter<Scalars<2>, Scalars<2>, Field<2, double>>>(
      [&](auto& filter, auto& /*log*/) {
        filter.SetUseGradientType(itk::ESMDemonsRegistrationFunctionEnums::Gradient::WarpedMoving);
        common(filter);
      });
  ExpectLikeItk<voxcl::DiffeomorphicDemonsRegistrationFilter<Volume, Volume, Field<3>>>(
      [&](auto& filter, auto& /*log*/) {
        filter.SetMaximumUpdateStepLength(2);
        filter.UseFirstOrderExpOn();
        common(filter);
      });
}

TEST(DemonsFilters, ObserversSeeTheFieldAndCanSteer) {
  ExpectLikeItk<Classic>([](auto& filter, auto& log) {
    OnIteration(filter, 2, [&] { log.push_back(Rms(ItkValues(filter.GetOutput()))); });
    OnIteration(filter, 3, [&] { filter.SetStandardDeviations(2); });
    OnIteration(filter, 4, [&] { filter.GetOutput()->GetBufferPointer()[1000][0] = 50; });
    OnIteration(filter, 5, [&] {
      filter.SetMovingImage(ToItk<Volume>(Waves({ObliqueGrid({19, 14, 9})}, 3)));
    });
    OnIteration(filter, 7, [&] { filter.StopRegistration(); });
    filter.Update();
  });
}

TEST(DemonsFilters, AbortAndResume) {
  ExpectLikeItk<Classic>([](auto& filter, auto& log) {
    OnIteration(filter, 3, [&] { filter.AbortGenerateDataOn(); });
    EXPECT_THROW(filter.Update(), itk::ProcessAborted);
    log.push_back(Rms(ItkValues(filter.GetOutput())));
    filter.Update();
  });
}

TEST(DemonsFilters, StartFromAFieldInPlaceAndContinueByHand) {
  ExpectLikeItk<Classic>([](auto& filter, auto& /*log*/) {
    filter.SetInitialDisplacementField(
        ToItk<Field<3>>(SmoothField(ViewOf(*filter.GetFixedImage()).format.grid, 1)));
    filter.InPlaceOn();
    filter.Update();
  });
  ExpectLikeItk<Classic>([](auto& filter, auto& /*log*/) {
    filter.ManualReinitializationOn();
    for (const unsigned iterations : {0, 2, 5}) {
      filter.SetNumberOfIterations(iterations);
      filter.Update();
    }
  });
}

TEST(DemonsFilters, RunItksCodeForWhatTheDeviceCannotDo) {
  using Function = ItksClassic::DemonsRegistrationFunctionType;
  const auto function_of = [](auto& filter) {
    return dynamic_cast<Function*>(filter.GetDifferenceFunction().GetPointer());
  };
  ExpectLikeItk<Classic>(
      [&](auto& filter, auto& /*log*/) {
        function_of(filter)->SetMovingImageInterpolator(
            itk::NearestNeighborInterpolateImageFunction<Volume>::New());
        filter.Update();
      },
      false);
  ExpectLikeItk<Classic>(
      [](auto& filter, auto& /*log*/) {
        filter.SetDifferenceFunction(Function::New());
        filter.Update();
      },
      false);

  const auto filter = Classic::New();
  EXPECT_THROW(filter->Update(), itk::ExceptionObject);
  SetImages(*filter);
  filter->GPUEnabledOff();
  filter->Update();
  EXPECT_FALSE(filter->GetRanOnDevice());
  filter->GPUEnabledOn();
  function_of(*filter)->SetMovingImageInterpolator(nullptr);
  EXPECT_THROW(filter->Update(), itk::ExceptionObject);
}

TEST(DemonsFilters, TakeRegionsThatStartAnywhereAndAnotherMovingGrid) {
  const Image fixed = Waves({ObliqueGrid({19, 14, 9})}, 0);
  const Image moving = Waves({{{31, 43, 27}, {1.2, 1, 2.2}, {-19.1, -1.3, 23.3}}}, 1);
  const auto shifted = [](const Image& image) {
    auto result = ToItk<Volume>(image);
    result->SetRegions({{{3, -2, 5}}, result->GetBufferedRegion().GetSize()});
    result->SetOrigin(image.GetGrid().PointAt({-3, 2, -5}).data());
    return result;
  };
  const auto filter = voxcl::DiffeomorphicDemonsRegistrationFilter<Volume, Volume, Field<3>>::New();
  filter->SetFixedImage(shifted(fixed));
  filter->SetMovingImage(shifted(moving));
  const Image expected =
      Demons(Device(), OptionsOf(DemonsVariant::kDiffeomorphic)).Run(fixed, moving);
  EXPECT_LT(Rms(Difference(OutputOf(filter), Values(expected))), kTolerance);
}

TEST(DemonsFilters, TheFactorySpeedsUpAnUnchangedMultiResolutionRun) {
  const auto run = [](bool expect_voxcl) {
    const auto levels =
        itk::MultiResolutionPDEDeformableRegistration<Volume, Volume, Field<3>>::New();
    SetImages(*levels, {25, 22, 13});
    std::vector<double> field = OutputOf(levels);
    const auto* inner = dynamic_cast<const Classic*>(levels->GetRegistrationFilter());
    EXPECT_EQ(inner != nullptr && inner->GetRanOnDevice(), expect_voxcl);
    return field;
  };
  const FilterFactory::Pointer factory = FilterFactory::RegisterOneFactory();
  EXPECT_EQ(FilterFactory::RegisterOneFactory(), factory);
  EXPECT_EQ(factory->GetClassOverrideNames().size(), 18);
  const std::vector<double> ours = run(true);
  itk::ObjectFactoryBase::UnRegisterFactory(factory);
  EXPECT_LT(Rms(Difference(ours, run(false))), kTolerance);
}

TEST(DemonsFilters, ServeAsTheInnerFilterOfAMultiResolutionRun) {
  const auto run = [](itk::PDEDeformableRegistrationFilter<Volume, Volume, Field<3>>* inner) {
    const auto levels =
        itk::MultiResolutionPDEDeformableRegistration<Volume, Volume, Field<3>>::New();
    SetImages(*levels, {25, 22, 13});
    levels->SetRegistrationFilter(inner);
    return OutputOf(levels);
  };
  const auto compare = [&](const auto& ours) {
    using Itks = std::remove_reference_t<decltype(*ours)>::Superclass;
    EXPECT_LT(Rms(Difference(run(ours), run(Itks::New()))), kTolerance);
    EXPECT_TRUE(ours->GetRanOnDevice());
  };
  compare(voxcl::FastSymmetricForcesDemonsRegistrationFilter<Volume, Volume, Field<3>>::New());
  compare(voxcl::DiffeomorphicDemonsRegistrationFilter<Volume, Volume, Field<3>>::New());
}

TEST(DemonsFilters, AreReusableAtAnotherSize) {
  const auto filter = Classic::New();
  for (const std::size_t side : {16, 32, 16}) {
    const auto fresh = ItksClassic::New();
    SetImages(*fresh, {side, side, side});
    SetImages(*filter, {side, side, side});
    EXPECT_LT(Rms(Difference(OutputOf(filter), OutputOf(fresh))), kTolerance);
    EXPECT_TRUE(filter->GetRanOnDevice());
  }
}

TEST(DemonsFilters, AThousandRunsLeakNothing) {
  const Device device;
  const auto filter = Classic::New();
  filter->SetDevice(device);
  filter->SetNumberOfIterations(2);
  SetImages(*filter, {16, 16, 16});
  const auto heap_after = [&](int runs) {
    for (int run = 0; run < runs; ++run) {
      filter->Modified();
      filter->Update();
    }
    return static_cast<double>(mallinfo2().uordblks + mallinfo2().hblkhd);
  };
  const double warm = heap_after(200);
  EXPECT_LT(heap_after(1000) - warm, 32 * 1000);
  EXPECT_GT(device.Statistics().peak_memory, 0);
  EXPECT_EQ(device.Statistics().memory_in_use, 0);
}

}  // namespace
