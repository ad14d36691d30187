#include <cmath>
#include <cstring>
#include <random>

#include "measure_reference.h"
#include "support.h"

namespace voxcl::test {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::Pointwise;

VOXCL_BOTH_STYLES(Centroids);

const ImageFormat kFrame{{{61, 43, 1}}};

Image Lit(const std::vector<std::array<double, 3>>& pixels, const ImageFormat& format = kFrame) {
  std::vector<double> values(format.grid.VoxelCount());
  for (const auto& [x, y, value] : pixels) {
    values[static_cast<std::size_t>(y) * format.grid.size[0] + static_cast<std::size_t>(x)] = value;
  }
  return FromValues(format, values);
}

Spot Measure(const Device& device, const Image& frame, const PixelPoint& reference,
             const CentroidOptions& options) {
  return Centroider(device, {reference}, options).Run(frame).at(0);
}

std::vector<double> Numbers(const std::vector<Spot>& spots) {
  std::vector<double> numbers;
  for (const Spot& spot : spots)
    numbers.insert(numbers.end(), {spot.position[0], spot.position[1], spot.flux});
  return numbers;
}

void ExpectAsPlainLoop(const Device& device, const Image& frame,
                       const std::vector<PixelPoint>& references, const CentroidOptions& options,
                       double tolerance) {
  const std::vector<Spot> spots =
      Centroider(device, references, options).Run(PaddedImage(frame).ConstView());
  for (std::size_t at = 0; at < references.size(); ++at) {
    const Spot plain = PlainCentroid(frame, references[at], options);
    EXPECT_THAT(spots[at].position, Pointwise(DoubleNear(tolerance), plain.position));
    EXPECT_THAT(spots[at].shift, Pointwise(DoubleNear(tolerance), plain.shift));
    EXPECT_NEAR(spots[at].flux, plain.flux, tolerance * plain.flux);
  }
}

TEST_P(Centroids, OneLitPixelReturnsItsOwnIndex) {
  const Device device = Open();
  for (const std::vector<double>& window : {std::vector<double>{}, {1.3}}) {
    for (const double value : {1.0, 0.7, 12345.678}) {
      const Spot spot = Measure(device, Lit({{37, 11, value}}), {30.25, 16.5},
                                {7, 3, 0.6, {}, 0, {}, {}, window});
      EXPECT_THAT(spot.position, ElementsAre(37, 11));
      EXPECT_THAT(spot.shift, ElementsAre(6.75, -5.5));
      EXPECT_EQ(spot.status, SpotStatus::kOk);
    }
  }
}

TEST_P(Centroids, CutPixelsCountByTheirShare) {
  // The box reaches from 8.75 to 11.75: three quarters of pixel 9, and a quarter of pixel 12.
  const Spot spot =
      Measure(Open(), Lit({{9, 5, 4}, {12, 5, 4}, {8, 5, 99}, {10, 7, 99}}), {10.25, 5}, {1});
  EXPECT_THAT(spot.position, ElementsAre(9.75, 5));
  EXPECT_EQ(spot.flux, 4);
}

TEST_P(Centroids, MatchAPlainLoopWithEveryOption) {
  const Device device = Open();
  std::mt19937 random(1);
  std::uniform_real_distribution share(0.0, 1.0);
  for (unsigned trial = 0; trial < 12; ++trial) {
    const Image frame = RandomImage({kFrame.grid, PixelType::kUInt16}, trial);
    CentroidOptions options{2 + 12 * share(random), 1 + trial % 3, 0.6 + 0.6 * share(random)};
    if (trial % 4 == 1) options.threshold = 9000;
    if (trial % 4 >= 2) options.relative_threshold = 0.3;
    if (trial % 4 == 3) {
      options.dark = std::make_shared<Image>(RandomImage({kFrame.grid, PixelType::kUInt8}, trial));
      options.background = 100;
    }
    std::vector<PixelPoint> references(9);
    for (PixelPoint& point : references) point = {60 * share(random), 42 * share(random)};
    ExpectAsPlainLoop(device, frame, references, options, 2e-5);
  }
}

TEST_P(Centroids, TakeEveryPixelType) {
  const Device device = Open({{"double_precision", 0}});
  for (const PixelType type : kAllTypes) {
    ExpectAsPlainLoop(device, SpotFrame({kFrame.grid, type}, {{20.3, 9.8}}, 2, 100, 3), {{19, 11}},
                      {6}, 1e-5);
  }
}

TEST_P(Centroids, ABoxMayBeLargerThanAnyGroupAndFarFromTheOrigin) {
  const Device device = Open();
  const Image frame = SpotFrame({{{901, 803, 1}}}, {{700.3, 200.8}}, 30, 1000, 1.1);
  ExpectAsPlainLoop(device, frame, {{450.2, 400.7}}, {400}, 1e-3);
  ExpectAsPlainLoop(device, frame, {{450, 400}}, {1e6}, 1e-3);
  const Image line = SpotFrame({{{100001, 3, 1}}}, {{99990.123, 1}}, 1.5);
  ExpectAsPlainLoop(device, line, {{99990.4, 1}}, {5}, 1e-6);
}

TEST_P(Centroids, DoubleSumsAreExactOrRefusedByName) {
  CentroidOptions options{20};
  options.precision = SumPrecision::kDouble;
  const Device without = Open({{"double_precision", 0}});
  EXPECT_REFUSED(Centroider(without, {{1, 1}}, options), InvalidArgument, without.Info().name);
  const Device device = Open();
  if (!device.Info().has_double) return;
  ExpectAsPlainLoop(device, SpotFrame(kFrame, {{31.3, 20.1}}, 3, 1, 1e4), {{30.1, 21.2}}, options,
                    1e-12);
}

TEST_P(Centroids, WhatHasNoCentroidIsFlaggedAndHasNoPosition) {
  const Image frame = Lit(
      {{1, 20, 5}, {30, 30, 5}, {31, 30, std::nan("")}, {50, 10, 5}, {48, 10, -4.9}, {30, 10, -1}});
  const std::vector<Spot> spots =
      Centroider(Open(), {{2, 20}, {30, 30}, {15, 20}, {30, 10}, {-4, 20}, {1e300, 5}, {49, 10}},
                 {3})
          .Run(frame);
  std::vector<std::string> statuses;
  for (const Spot& spot : spots) {
    statuses.emplace_back(Name(spot.status));
    EXPECT_EQ(std::isnan(spot.position[0]) && std::isnan(spot.shift[1]), statuses.size() > 2);
  }
  EXPECT_THAT(statuses, ElementsAre("clipped", "bad_pixels", "empty", "empty", "off_image",
                                    "off_image", "lost"));
  EXPECT_THAT(spots[0].position, ElementsAre(1, 20));
  EXPECT_THAT(spots[1].position, ElementsAre(30, 30));
}

TEST_P(Centroids, IteratingNeverLeavesTheFirstBox) {
  const Image frame = Lit({{24, 20, 1}, {26, 20, 1000}});
  EXPECT_THAT(Measure(Open(), frame, {20, 20}, {5, 6, 1.5}).position, ElementsAre(24, 20));
}

TEST_P(Centroids, AWindowFindsSpotsOfAnyWidthAndIgnoresFarNoise) {
  const Device device = Open();
  for (const double sigma : {0.9, 1.5, 3.0}) {
    std::vector<double> values = Values(SpotFrame(kFrame, {{33.37, 18.81}}, sigma, 200, 2));
    values[std::size_t{30} * 61 + 18] += 150;
    CentroidOptions options{14};
    options.window = {1.5};
    EXPECT_THAT(Measure(device, FromValues(kFrame, values), {29, 21}, options).position,
                Pointwise(DoubleNear(1e-3), {33.37, 18.81}));
  }
}

TEST_P(Centroids, EveryWayOfPassingFramesGivesTheSameBits) {
  const Image stack = RandomImage({{{61, 43, 5}}, PixelType::kUInt16}, 2);
  const std::vector<PixelPoint> references{{10.5, 9}, {40, 30.25}, {59, 2}};
  std::vector<double> expected;
  for (const std::size_t zero_copy : {0, 1}) {
    const Device device = Open({{"zero_copy", zero_copy}});
    const Centroider centroider(device, references, {7.5});
    const PinnedImage pinned(device, ImageView(stack).Slices(0, 1).format);
    std::vector<double> one_by_one;
    for (std::size_t frame = 0; frame < 5; ++frame) {
      std::memcpy(pinned.Data(), ImageView(stack).Slices(frame, 1).data, pinned.Format().Bytes());
      for (const double number : Numbers(centroider.Run(pinned))) one_by_one.push_back(number);
    }
    if (expected.empty()) expected = one_by_one;
    EXPECT_EQ(one_by_one, expected);
    EXPECT_EQ(Numbers(centroider.Run(stack)), expected);
    EXPECT_EQ(Numbers(centroider.Run(DeviceImage(device, stack))), expected);
    EXPECT_EQ(centroider.Run(Lit({{10, 9, 1}}, {{{20, 20, 1}}})).at(0).position[0], 10);
  }
}

TEST_P(Centroids, ALongStackGoesInBatches) {
  std::vector<double> values(std::size_t{3} * 40000);
  for (std::size_t frame = 0; frame < 40000; ++frame) values[3 * frame + frame % 3] = 1;
  const Image stack = FromValues({{{3, 1, 40000}}}, values);
  const Device device = Open({{"zero_copy", 0}});
  const Centroider centroider(device, {{1, 0}}, {1});
  for (const auto& spots : {centroider.Run(stack), centroider.Run(DeviceImage(device, stack))}) {
    ASSERT_EQ(spots.size(), 40000);
    for (std::size_t frame = 0; frame < 40000; ++frame)
      ASSERT_EQ(spots[frame].position[0], frame % 3);
  }
}

TEST(FindSpots, FindsATiltedGridRowByRowAndMeasuresNoShiftOnIt) {
  const Device device;
  for (const double pitch : {6.0, 13.0}) {
    std::vector<PixelPoint> centres;
    for (const Vector3& cell : Points(Grid{{9, 7, 1}})) {
      centres.push_back({(cell[0] + 0.7) * pitch + 0.05 * pitch * cell[1],
                         (cell[1] + 1.1) * pitch - 0.05 * pitch * cell[0]});
    }
    const auto side = static_cast<std::size_t>(pitch);
    const ImageFormat format{{{10 * side, 8 * side, 1}}};
    std::vector<double> values = Values(SpotFrame(format, centres, 1.1, 200, 20));
    std::mt19937 random(3);
    // The brightest spots saturate.
    for (double& value : values)
      value = std::min(value + std::normal_distribution(0.0, 2.0)(random), 190.0);
    const Image frame = FromValues(format, values);
    CentroidOptions options{pitch / 2 - 0.5};
    options.threshold = 30;
    const std::vector<PixelPoint> found = FindSpots(device, frame, options).positions;
    ASSERT_EQ(found.size(), centres.size());
    const std::vector<Spot> spots = Centroider(device, found, options).Run(frame);
    for (std::size_t at = 0; at < found.size(); ++at) {
      EXPECT_THAT(found[at], Pointwise(DoubleNear(0.1), centres[at]));
      EXPECT_THAT(spots[at].shift, testing::Each(DoubleNear(0, 1e-4)));
    }
  }
}

TEST(FindSpots, IsNotMisledByHotPixelsOrUnevenLight) {
  const ImageFormat format{{{160, 96, 1}}};
  std::vector<PixelPoint> centres;
  for (const Vector3& cell : Points(Grid{{10, 6, 1}}))
    centres.push_back({cell[0] * 16 + 8, cell[1] * 16 + 8});
  std::vector<double> values = Values(SpotFrame(format, centres, 1.5, 1000));
  for (std::size_t at = 0; at < values.size(); ++at)
    values[at] += static_cast<double>(at % 160 * 6);
  for (const std::size_t hot : {500, 4031, 9000, 8 * 160 + 13}) values[hot] = 65535;
  const FoundSpots found = FindSpots(Device(), FromValues(format, values), {7});
  ASSERT_EQ(found.positions.size(), centres.size());
  EXPECT_GT(found.unsettled, 0);
  for (std::size_t at = 0; at < centres.size(); ++at) {
    EXPECT_THAT(found.positions[at], Pointwise(DoubleNear(3.5), centres[at]));
  }
  EXPECT_THAT(FindSpots(Device(), Lit({{40, 9, 3}, {10, 9, 2}}), {4}).positions,
              ElementsAre(PixelPoint{10, 9}, PixelPoint{40, 9}));
}

TEST(FindSpots, TakesNoHotPixelOfASmallFrameForItsNoise) {
  const ImageFormat format{{{31, 23, 1}}};
  std::vector<double> values = Values(SpotFrame(format, {{15, 11}}, 1.5, 100, 10));
  for (const std::size_t hot : {33, 58, 94, 121, 590, 616, 655, 678}) values[hot] = 65535;
  EXPECT_THAT(FindSpots(Device(), FromValues(format, values), {4}).positions,
              ElementsAre(Pointwise(DoubleNear(0.01), PixelPoint{15, 11})));
}

TEST(FindSpots, TakesNoClumpOfStrayPhotonsForASpot) {
  const Device device;
  const ImageFormat format{{{211, 173, 1}}};
  const std::vector<PixelPoint> centres{{40, 50}, {170, 51}, {100, 130}};
  std::mt19937 random(5);
  const auto counted = [&](double peak, double rate) {
    std::vector<double> values = Values(SpotFrame(format, centres, 1.5, peak, rate));
    for (double& value : values) value = std::poisson_distribution(value)(random);
    return FromValues(format, values);
  };
  for (const double rate : {0.02, 0.1, 0.4, 0.7, 1.0, 2.0}) {
    SCOPED_TRACE(rate);
    const std::vector<PixelPoint> found = FindSpots(device, counted(20, rate), {6}).positions;
    ASSERT_EQ(found.size(), centres.size());
    for (std::size_t at = 0; at < found.size(); ++at)
      EXPECT_THAT(found[at], Pointwise(DoubleNear(1), centres[at]));
    EXPECT_REFUSED(FindSpots(device, counted(0, rate), {6}), InvalidArgument, "no spots");
  }
}

TEST(Centroid, ADarkStackThatEqualsTheFrameLeavesNothing) {
  const auto level = [](std::size_t frames) {
    return SpotFrame({{{20, 20, frames}}, PixelType::kInt32}, {}, 1, 0, 101);
  };
  EXPECT_EQ(
      Measure(Device(), level(1), {9, 9}, {3, 1, 1, std::make_shared<Image>(level(6))}).status,
      SpotStatus::kEmpty);
}

TEST(CentroidInput, IsRefusedByItsCause) {
  const Device device;
  const auto with = [&](const CentroidOptions& options) {
    return Measure(device, Lit({}), {1, 1}, options);
  };
  EXPECT_REFUSED(with({-1}), InvalidArgument, "radius");
  EXPECT_REFUSED(with({std::nan("")}), InvalidArgument, "radius");
  EXPECT_REFUSED(with({3, 1, 1, {}, 0, -5}), InvalidArgument, "negative");
  EXPECT_REFUSED(with({3, 0}), InvalidArgument, "iterations");
  EXPECT_REFUSED(with({3, 2, 0}), InvalidArgument, "multiplier");
  EXPECT_REFUSED(with({3, 1, 1, std::make_shared<Image>(RandomImage({{{43, 61, 1}}}, 1))}),
                 InvalidArgument, "dark frame has 43 x 61");
  EXPECT_REFUSED(with({3, 1, 1, {}, 0, {}, 20}), InvalidArgument, "share of the peak");
  EXPECT_REFUSED(with({3, 1, 1, {}, 0, {}, {}, {1, 2}}), InvalidArgument, "2 window sizes");
  EXPECT_REFUSED(Centroider(device, {}, {3}), InvalidArgument, "no reference");
  EXPECT_REFUSED(Centroider(device, {{1, std::nan("")}}, {3}), InvalidArgument, "not finite");
  EXPECT_REFUSED(FindSpots(device, Lit({}), {3}), InvalidArgument, "no spots");
  EXPECT_REFUSED(FindSpots(device, RandomImage(kFrame, 1), {3}), InvalidArgument, "no spots");
}

}  // namespace
}  // namespace voxcl::test
