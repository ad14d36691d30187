// Times Update() of voxcl's ITK filters beside the ITK classes that they derive from.
//
// Usage: voxcl_bench_itk [SIDE [ITERATIONS]]

#include <fmt/format.h>
#include <itkEuler3DTransform.h>
#include <itkImageRegionIteratorWithIndex.h>
#include <voxcl/itk/filters.h>

#include <cmath>
#include <cstdio>
#include <string>

#include "timing.h"

namespace {

using Volume = itk::Image<float, 3>;
using Field = itk::Image<itk::Vector<float, 3>, 3>;

constexpr int kRepeats = 3;

/// The pattern of bench/demons.py.
template <class Pixel>
auto Waves(std::size_t side, double shift) {
  using Result = itk::Image<Pixel, 3>;
  auto image = Result::New();
  image->SetRegions(Result::SizeType::Filled(side));
  image->Allocate();
  for (itk::ImageRegionIteratorWithIndex<Result> at(image, image->GetBufferedRegion());
       !at.IsAtEnd(); ++at) {
    const auto wave = [&](int axis, double bend, double period) {
      return std::sin(
          (at.GetIndex()[axis] + shift * std::sin(at.GetIndex()[(axis + 1) % 3] / bend)) / period);
    };
    at.Set(static_cast<Pixel>(300 + 100 * (wave(0, 23, 7) + wave(1, 19, 9) + wave(2, 29, 8))));
  }
  return image;
}

/// Each run has a new filter, and so a new output, as in a program that runs once.
template <class Filter, class SetUp>
double Milliseconds(const SetUp& set_up, int repeats) {
  return 1000 * MedianSeconds(voxcl::DefaultFilterDevice(), repeats, [&] {
           auto filter = Filter::New();
           set_up(*filter);
           filter->Update();
           return filter;
         });
}

void PrintRow(const std::string& work, double ours, double theirs) {
  fmt::print("| {:<38} | {:8.2f} | {:8.2f} | {:5.1f}x |\n", work, ours, theirs, theirs / ours);
}

template <class Filter, class SetUp>
void Compare(const std::string& work, const SetUp& set_up, unsigned per = 1) {
  PrintRow(work, Milliseconds<Filter>(set_up, kRepeats) / per,
           Milliseconds<typename Filter::Superclass>(set_up, 1) / per);
}

void CompareDemons(std::size_t side, unsigned iterations) {
  const auto set_up = [fixed = Waves<float>(side, 0), moving = Waves<float>(side, 3),
                       iterations](auto& filter) {
    filter.SetFixedImage(fixed);
    filter.SetMovingImage(moving);
    filter.SetNumberOfIterations(iterations);
  };
  const auto observed = [&](auto& filter) {
    set_up(filter);
    filter.AddObserver(itk::IterationEvent(), [](const itk::EventObject& /*event*/) {});
  };
  using Classic = voxcl::DemonsRegistrationFilter<Volume, Volume, Field>;
  Compare<Classic>("Classic iteration", set_up, iterations);
  Compare<Classic>("Classic iteration, observed", observed, iterations);
  Compare<voxcl::FastSymmetricForcesDemonsRegistrationFilter<Volume, Volume, Field>>(
      "Symmetric iteration", set_up, iterations);
  Compare<voxcl::DiffeomorphicDemonsRegistrationFilter<Volume, Volume, Field>>(
      "Diffeomorphic iteration", set_up, iterations);
}

template <class Pixel>
void CompareRotation(std::size_t side) {
  using Scalars = itk::Image<Pixel, 3>;
  const auto turn = itk::Euler3DTransform<double>::New();
  turn->SetCenter(itk::Point<double, 3>(static_cast<double>(side - 1) / 2));
  turn->SetRotation(0.35, 0.52, 0.7);
  const auto image = Waves<Pixel>(side, 0);
  for (const bool cubic : {false, true}) {
    Compare<voxcl::ResampleImageFilter<Scalars, Scalars>>(
        fmt::format("Rotation, {}, {}", voxcl::Name(voxcl::PixelTypeOf<Pixel>()),
                    cubic ? "cubic" : "linear"),
        [&](auto& filter) {
          filter.SetInput(image);
          filter.SetTransform(turn);
          filter.SetOutputParametersFromImage(image);
          if (cubic) filter.SetInterpolator(itk::BSplineInterpolateImageFunction<Scalars>::New());
        });
  }
}

// ITK has no FDK, so the peer is voxcl's own host call.
void CompareFdk(std::size_t side) {
  const auto centred = [side](double spacing) {
    auto image = Waves<float>(side, 0);
    image->SetSpacing(spacing);
    image->SetOrigin(itk::Point<double, 3>(spacing * (1 - static_cast<double>(side)) / 2));
    return image;
  };
  const auto volume = centred(1);
  const auto projections = centred(1.552);
  const voxcl::ScanGeometry geometry = voxcl::CircularScan({1000, 1500}, side);
  const voxcl::Device& device = voxcl::DefaultFilterDevice();
  const double filter_time = Milliseconds<voxcl::FDKConeBeamReconstructionFilter<Volume>>(
      [&](auto& filter) {
        filter.SetInput(0, volume);
        filter.SetInput(1, projections);
        filter.SetGeometry(geometry);
        filter.InPlaceOff();
      },
      kRepeats);
  PrintRow("FDK, beside voxcl::Fdk::Run", filter_time,
           1000 * MedianSeconds(device, kRepeats, [&] {
             return voxcl::Fdk(device, geometry)
                 .Run(voxcl::ViewOf(*projections), voxcl::ViewOf(*volume).format.grid);
           }));
}

}  // namespace

int main(int argc, char** argv) try {
  const std::size_t side = argc > 1 ? std::stoul(argv[1]) : 128;
  const unsigned iterations = argc > 2 ? std::stoul(argv[2]) : 10;
  fmt::print("{}: {} voxels a side, {} iterations\n\n", voxcl::DefaultFilterDevice().Info().name,
             side, iterations);
  fmt::print("| Work | voxcl ms | ITK ms | Ratio |\n| --- | --- | --- | --- |\n");
  CompareDemons(side, iterations);
  CompareRotation<float>(side);
  CompareRotation<unsigned short>(side);
  CompareFdk(side);
  return 0;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
