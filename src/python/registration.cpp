#include "python/binding.h"

namespace voxcl::python {
namespace {

/// Calls `run` with two images on the device, or with two on the host.
template <class Run>
auto OnPair(const AnyImage& fixed, const AnyImage& moving, const Run& run) {
  if (const auto* resident = std::get_if<DeviceImage>(&fixed))
    return run(*resident, std::get<DeviceImage>(moving));
  return run(Held(fixed).View(), Held(moving).View());
}

template <class Options>
nb::class_<Options> BindPairOptions(nb::module_& module, const char* name) {
  return nb::class_<Options>(module, name)
      .def(nb::init<>())
      .def_rw("initial_field", &Options::initial_field)
      .def_rw("fixed_mask", &Options::fixed_mask)
      .def_rw("moving_mask", &Options::moving_mask)
      .def_rw("progress", &Options::progress);
}

void BindAutomatic(nb::module_& module) {
  auto options = BindPairOptions<RegistrationOptions>(module, "RegistrationOptions");
  options.def_rw("stiffness", &RegistrationOptions::stiffness)
      .def_rw("initial_transform", &RegistrationOptions::initial_transform)
      .def_rw("align_centers", &RegistrationOptions::align_centres);
  DefineChoice(options, "transform", &RegistrationOptions::transform, kTransformKinds);
  DefineChoice(options, "metric", &RegistrationOptions::metric, kMetrics);
  nb::class_<RegistrationReport>(module, "RegistrationReport")
      .def_ro("linear", &RegistrationReport::linear)
      .def_ro("similarity_before", &RegistrationReport::similarity_before)
      .def_ro("similarity_after", &RegistrationReport::similarity_after)
      .def_ro("overlap", &RegistrationReport::overlap)
      .def_ro("largest_displacement", &RegistrationReport::largest_displacement)
      .def_ro("folded_share", &RegistrationReport::folded_share);
  module.def(
      "register",
      [](const Device& device, const RegistrationOptions& given, const AnyImage& fixed,
         const AnyImage& moving) {
        return OnPair(fixed, moving, [&](const auto& still, const auto& moved) {
          auto result = Registration(device, given).Run(still, moved);
          return std::tuple(AnyResult(std::move(result.field)), result.report);
        });
      },
      AsWork());
}

void BindSolver(nb::module_& module) {
  nb::class_<DemonsSettings> settings(module, "DemonsSettings");
  settings.def(nb::init<>())
      .def_rw("sigma", &DemonsSettings::field_sigma)
      .def_rw("update_sigma", &DemonsSettings::update_sigma)
      .def_rw("kernel_error", &DemonsSettings::kernel_error)
      .def_rw("kernel_radius", &DemonsSettings::kernel_radius)
      .def_rw("intensity_threshold", &DemonsSettings::intensity_threshold)
      .def_rw("max_step", &DemonsSettings::max_step)
      .def_rw("first_order", &DemonsSettings::first_order);
  DefineChoice(settings, "variant", &DemonsSettings::variant, kDemonsVariants);
  DefineChoice(settings, "gradient", &DemonsSettings::gradient, kDemonsGradients);
  nb::class_<DemonsSolver>(module, "DemonsSolver")
      .def(nb::init<const DeviceImage&, const DeviceImage&>(), WithoutGil())
      .def("set_field", nb::overload_cast<const DeviceImage&>(&DemonsSolver::SetField),
           WithoutGil())
      .def("get_field", nb::overload_cast<const DeviceImage&>(&DemonsSolver::GetField, nb::const_),
           WithoutGil())
      .def(
          "step",
          [](DemonsSolver& self, const DemonsSettings& given) {
            const DemonsStatistics measured = self.MeasuredStep(given);
            return std::tuple(measured.metric, measured.rms_change, measured.voxels);
          },
          WithoutGil());
}

std::vector<std::size_t> IterationsOnLevels(const DemonsOptions& options) {
  std::vector<std::size_t> iterations;
  iterations.reserve(options.pyramid.size());
  for (const PyramidLevel& level : options.pyramid) iterations.push_back(level.iterations);
  return iterations;
}

void BindDemons(nb::module_& module) {
  BindPairOptions<DemonsOptions>(module, "DemonsOptions")
      .def_rw("iterations", &DemonsOptions::iterations)
      .def_rw("settings", &DemonsOptions::settings)
      .def_rw("match_histograms", &DemonsOptions::match_histograms)
      .def_rw("rms_stop", &DemonsOptions::rms_stop)
      .def_prop_rw("levels", IterationsOnLevels,
                   [](DemonsOptions& self, const std::vector<std::size_t>& iterations) {
                     Require(!iterations.empty(),
                             "iterations needs a count for at least one level");
                     self.pyramid = HalvingPyramid(iterations);
                   });
  module.def(
      "demons",
      [](const Device& device, const DemonsOptions& given, const AnyImage& fixed,
         const AnyImage& moving) {
        return OnPair(fixed, moving, [&](const auto& still, const auto& moved) {
          return AnyResult(Demons(device, given).Run(still, moved));
        });
      },
      AsWork());
}

void BindMatching(nb::module_& module) {
  nb::class_<HistogramMatching>(module, "HistogramMatching")
      .def(nb::init<>())
      .def_rw("bins", &HistogramMatching::bins)
      .def_rw("points", &HistogramMatching::points)
      .def_rw("threshold_at_mean", &HistogramMatching::threshold_at_mean);
  module.def(
      "match_histogram",
      [](const DeviceImage& source, const DeviceImage& reference,
         const HistogramMatching& options) { return MatchHistogram(source, reference, options); },
      AsWork());
}

}  // namespace

void BindRegistration(nb::module_& module) {
  BindAutomatic(module);
  BindMatching(module);
  BindSolver(module);
  BindDemons(module);
}

}  // namespace voxcl::python
