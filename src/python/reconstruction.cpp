#include "python/binding.h"

namespace voxcl::python {
namespace {

/// A glance is enough to tell counts, and costs next to nothing beside the reconstruction.
bool HoldsCounts(const AnyImage& views) {
  constexpr std::size_t kPixels = 1024;
  return LooksLikeCounts(SampleViews(ToSource(views), 1, kPixels));
}

void BindCorrection(nb::module_& module) {
  const auto setter = [](std::shared_ptr<const Image> Correction::* map) {
    return [map](Correction& self, const AnyImage& view) { self.*map = SharedCopy(view); };
  };
  nb::class_<Correction>(module, "Correction")
      .def(nb::init<>())
      .def(nb::init<const Correction&>())
      .def_rw("i0", &Correction::i0)
      .def_rw("dark", &Correction::dark_level)
      .def_rw("water_polynomial", &Correction::water_polynomial)
      .def_rw("line_integrals", &Correction::line_integrals)
      .def("set_flat", setter(&Correction::flat))
      .def("set_dark", setter(&Correction::dark))
      .def("takes_counts", &Correction::TakesCounts);
  module.def(
      "to_line_integrals",
      [](const Device& device, const AnyImage& views, const Correction& correction) {
        return ToLineIntegrals(device, Held(views).View(), correction);
      },
      AsWork());
  module.def(
      "estimate_i0", [](const AnyImage& views) { return EstimateI0(SampleViews(ToSource(views))); },
      WithoutGil());
  module.def("looks_like_counts", HoldsCounts, WithoutGil());

  nb::class_<ScanSurvey>(module, "Survey")
      .def("find_centre", &ScanSurvey::FindCentre, WithoutGil())
      .def(
          "remove_rings",
          [](const ScanSurvey& self, Correction& correction) {
            correction.offsets = std::make_shared<const Image>(self.RingOffsets());
          },
          WithoutGil());
  module.def(
      "survey",
      [](const Device& device, const AnyImage& projections, const Views& views,
         const Correction& correction) {
        return SurveyScan(device, ToSource(projections), views.all, correction);
      },
      AsWork());
}

void BindOptions(nb::module_& module) {
  nb::class_<FdkOptions> options(module, "FdkOptions");
  options.def(nb::init<>())
      .def_rw("cutoff", &FdkOptions::cut_off)
      .def_rw("hann_y", &FdkOptions::hann_y)
      .def_rw("pad", &FdkOptions::pad)
      .def_rw("short_scan_gap", &FdkOptions::short_scan_gap)
      .def_rw("limited_angle", &FdkOptions::limited_angle)
      .def_rw("half_fan", &FdkOptions::half_fan)
      .def_rw("fov_mask", &FdkOptions::mask_field_of_view)
      .def_rw("hounsfield", &FdkOptions::water);
  DefineChoice(options, "window", &FdkOptions::window, kRampWindows);
  DefineChoice(options, "fft", &FdkOptions::fft, kFftEngines);
}

/// Projections on the host go to a volume on the device a batch at a time.
void Reconstruct(const Fdk& fdk, const AnyImage& projections, const AnyOutput& volume) {
  const auto* source = std::get_if<ImageSource>(&projections);
  const auto* resident = std::get_if<DeviceImage>(&volume);
  if (source == nullptr || resident == nullptr)
    return OnOneSide([&](const auto& to, const auto& from) { fdk.Run(from, to); }, volume,
                     projections);
  FdkStream stream(fdk, source->Format(), *resident);
  stream.Add(*source);
  stream.Finish();
}

}  // namespace

void BindReconstruction(nb::module_& module) {
  BindCorrection(module);
  BindOptions(module);
  nb::class_<Fdk>(module, "Fdk")
      .def(
          "__init__",
          [](Fdk* self, std::vector<Device> devices, const Views& views, FdkOptions options,
             const Correction& correction, const std::optional<Progress>& progress) {
            options.correction = correction;
            options.progress = progress.value_or(nullptr);
            new (self) Fdk(std::move(devices), views.all, std::move(options));
          },
          "devices"_a, "views"_a, "options"_a, "correction"_a, "progress"_a.none())
      .def("run", Reconstruct, AsWork());
  nb::class_<FdkStream>(module, "FdkStream")
      .def(nb::init<const Fdk&, const ImageFormat&, const DeviceImage&>(), WithoutGil())
      .def(
          "add",
          [](FdkStream& self, const AnyImage& views) {
            std::visit([&](const auto& each) { self.Add(each); }, views);
          },
          AsWork())
      .def("preview", &FdkStream::Preview, WithoutGil())
      .def("finish", &FdkStream::Finish, WithoutGil());
}

}  // namespace voxcl::python
