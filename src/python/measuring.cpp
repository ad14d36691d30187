#include "python/binding.h"

namespace voxcl::python {
namespace {

using Box = std::optional<std::tuple<Size3, Size3>>;

Selection Select(const Box& box, const std::optional<AnyImage>& mask) {
  return {box ? std::optional(Region{std::get<0>(*box), std::get<1>(*box)}) : std::nullopt, mask};
}

void BindStatistics(nb::module_& module) {
  module.def(
      "statistics",
      [](const Device& device, const AnyImage& image, const Box& box,
         const std::optional<AnyImage>& mask) {
        const ImageSummary found = ImageStatistics(device).Run(image, Select(box, mask));
        const std::size_t axes = ToSource(image).GetGrid().dimension;
        const auto as_indexed = [axes](const Size3& at) {
          return std::vector(at.rend() - axes, at.rend());
        };
        return std::tuple(found.count, found.sum.exact, found.mean, found.std, found.min.exact,
                          found.max.exact, as_indexed(found.min_index), as_indexed(found.max_index),
                          found.nan_count);
      },
      "device"_a, "image"_a, "box"_a.none(), "mask"_a.none(), AsWork());

  nb::class_<HistogramOptions>(module, "HistogramOptions")
      .def(nb::init<>())
      .def_rw("bins", &HistogramOptions::bins)
      .def_rw("range", &HistogramOptions::range);
  module.def(
      "histogram",
      [](const Device& device, const AnyImage& image, const HistogramOptions& options,
         const Box& box, const std::optional<AnyImage>& mask) {
        Histogram found;
        {
          const Working working;
          found = ImageStatistics(device).CountBins(image, options, Select(box, mask));
        }
        return std::tuple(ToRows<std::uint64_t>(std::move(found.counts)),
                          ToRows<double>(std::move(found.edges)), found.below, found.above,
                          found.nan_count);
      },
      "device"_a, "image"_a, "options"_a, "box"_a.none(), "mask"_a.none());

  module.def(
      "median",
      [](const Device& device, const Size3& radius, const AnyImage& input,
         const AnyOutput& output) {
        const MedianFilter filter(device, radius);
        OnOneSide([&](const auto& to, const auto& from) { filter.Run(from, to); }, output, input);
      },
      AsWork());
}

/// A row for each spot: its position, its shift, its flux, and in the last place its status.
ArrayOut<double> FindCentroids(const Centroider& centroider, const AnyImage& frames) {
  static_assert(sizeof(Spot) == 6 * sizeof(double) && sizeof(SpotStatus) == sizeof(std::int32_t));
  std::vector<Spot> spots;
  {
    const Working working;
    const auto* resident = std::get_if<DeviceImage>(&frames);
    spots = resident != nullptr ? centroider.Run(*resident) : centroider.Run(Held(frames).View());
  }
  return ToRows<double>(std::move(spots));
}

void BindCentroids(nb::module_& module) {
  nb::class_<CentroidOptions> options(module, "CentroidOptions");
  options.def(nb::init<>())
      .def_rw("radius", &CentroidOptions::radius)
      .def_rw("iterations", &CentroidOptions::iterations)
      .def_rw("multiplier", &CentroidOptions::multiplier)
      .def_rw("background", &CentroidOptions::background)
      .def_rw("threshold", &CentroidOptions::threshold)
      .def_rw("relative_threshold", &CentroidOptions::relative_threshold)
      .def_rw("window", &CentroidOptions::window)
      .def("set_dark",
           [](CentroidOptions& self, const AnyImage& dark) { self.dark = SharedCopy(dark); });
  DefineChoice(options, "precision", &CentroidOptions::precision, kSumPrecisions);
  nb::class_<Centroider>(module, "Centroider")
      .def("__init__",
           [](Centroider* self, const Device& device, const RowsIn<2>& references,
              const CentroidOptions& given) {
             new (self) Centroider(device, FromRows<PixelPoint>(references), given);
           })
      .def("run", FindCentroids);
  module.def("spot_statuses", [] {
    std::vector<std::string> names;
    for (int status = 0; status <= static_cast<int>(SpotStatus::kLost); ++status)
      names.emplace_back(Name(static_cast<SpotStatus>(status)));
    return names;
  });
  module.attr("least_spot_height") = kLeastSpotHeight;
  module.def(
      "find_spots",
      [](const Device& device, const AnyImage& frame, const CentroidOptions& given,
         double least_height) {
        return FindSpots(device, Held(frame).View(), given, least_height).positions;
      },
      AsWork());
}

}  // namespace

void BindMeasuring(nb::module_& module) {
  BindStatistics(module);
  BindCentroids(module);
}

}  // namespace voxcl::python
