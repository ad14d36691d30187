#include "python/binding.h"

namespace voxcl::python {
namespace {

void BindRotation(nb::module_& module) {
  nb::class_<RotationOptions> options(module, "RotationOptions");
  options.def(nb::init<>())
      .def_rw("angles", &RotationOptions::degrees)
      .def_rw("fill", &RotationOptions::fill)
      .def_rw("axis", &RotationOptions::axis)
      .def_rw("angle", &RotationOptions::angle)
      .def_rw("center", &RotationOptions::centre)
      .def_rw("expand", &RotationOptions::expand);
  DefineChoice(options, "interpolation", &RotationOptions::interpolation, kInterpolations);
  nb::class_<Rotation>(module, "Rotation")
      .def(nb::init<Device, const RotationOptions&>())
      .def("output_grid", &Rotation::OutputGrid)
      .def(
          "run",
          [](const Rotation& self, const AnyImage& input, const AnyOutput& output) {
            OnOneSide([&](const auto& to, const auto& from) { self.Run(from, to); }, output, input);
          },
          AsWork());
}

void BindResampler(nb::module_& module) {
  nb::class_<Affine>(module, "Affine")
      .def(nb::init<std::array<double, 9>, Vector3>())
      .def_ro("matrix", &Affine::matrix)
      .def_ro("offset", &Affine::offset);
  nb::class_<ResampleOptions> options(module, "ResampleOptions");
  options.def(nb::init<>()).def_rw("fill", &ResampleOptions::fill);
  DefineChoice(options, "interpolation", &ResampleOptions::interpolation, kInterpolations);
  nb::class_<Resampler>(module, "Resampler")
      .def(nb::init<Device, const ResampleOptions&>())
      .def(
          "run",
          [](const Resampler& self, const AnyImage& input, const Affine& map,
             const AnyOutput& output) {
            OnOneSide([&](const auto& to, const auto& from) { self.Run(from, map, to); }, output,
                      input);
          },
          AsWork())
      .def(
          "warp",
          [](const Resampler& self, const AnyImage& input, const AnyImage& field,
             const AnyOutput& output) {
            OnOneSide(
                [&](const auto& to, const auto& from, const auto& by) { self.Warp(from, by, to); },
                output, input, field);
          },
          AsWork());
}

void BindFields(nb::module_& module) {
  module.def(
      "resample_field",
      [](const Device& device, const AnyImage& field, const Grid& grid) -> AnyResult {
        if (const auto* resident = std::get_if<DeviceImage>(&field))
          return ResampleField(*resident, grid);
        return ResampleField(device, Held(field).View(), grid);
      },
      AsWork());
  module.def("compose_fields", ComposeFields, AsWork());
  module.def(
      "invert_field",
      [](const DeviceImage& field, const Grid& grid, const std::optional<Affine>& linear) {
        return linear ? InvertField(field, grid, *linear) : InvertField(field, grid);
      },
      "field"_a, "grid"_a, "linear"_a.none(), AsWork());
  module.def("jacobian", JacobianDeterminant, AsWork());
  module.def("displace_points", [](const AnyImage& field, const RowsIn<3>& rows) {
    std::vector<Vector3> points = FromRows<Vector3>(rows);
    {
      const Working working;
      points = DisplacePoints(Held(field).View(), std::move(points));
    }
    return ToRows<double>(std::move(points));
  });
}

}  // namespace

void BindResampling(nb::module_& module) {
  BindResampler(module);
  BindRotation(module);
  BindFields(module);
}

}  // namespace voxcl::python
