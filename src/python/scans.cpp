#include <nanobind/stl/filesystem.h>

#include "python/binding.h"

namespace voxcl::python {
namespace {

void BindGeometry(nb::module_& module) {
  static_assert(sizeof(ViewGeometry) == 9 * sizeof(double));
  nb::class_<Views>(module, "Views")
      .def("__init__",
           [](Views* self, const RowsIn<9>& rows) {
             new (self) Views{FromRows<ViewGeometry>(rows)};
           })
      .def_static(
          "read", [](const std::filesystem::path& path) { return Views{ReadGeometry(path)}; },
          WithoutGil())
      .def(
          "write",
          [](const Views& self, const std::filesystem::path& path) {
            WriteGeometry(self.all, path);
          },
          WithoutGil())
      .def("rows", [](const Views& self) { return ToRows<double>(self.all); })
      .def("matrices",
           [](const Views& self) {
             std::vector<std::array<double, 12>> matrices;
             for (const ViewGeometry& view : self.all) matrices.push_back(view.Matrix());
             return ToRows<double>(std::move(matrices));
           })
      .def("offset_across_axis", [](const Views& self) { return OffsetAcrossAxis(self.all); })
      .def("shifted_across_axis", [](const Views& self, double shift) {
        return Views{ShiftedAcrossAxis(self.all, shift)};
      });

  static_assert(sizeof(ViewVectors) == 12 * sizeof(double));
  nb::class_<VectorScan>(module, "VectorScan")
      .def("__init__",
           [](VectorScan* self, const RowsIn<12>& rows) {
             new (self) VectorScan(FromRows<ViewVectors>(rows));
           })
      .def("views", [](const VectorScan& self) { return Views{self.geometry}; })
      .def_ro("to_scan", &VectorScan::to_scan)
      .def_ro("mirrored", &VectorScan::mirrored)
      .def("detector", &VectorScan::Detector)
      .def("in_scan", &VectorScan::InScan);
}

void BindPhantoms(nb::module_& module) {
  static_assert(sizeof(Ellipsoid) == 8 * sizeof(double));
  module.def("shepp_logan", [](double radius) { return ToRows<double>(SheppLogan(radius)); });
  module.def(
      "project",
      [](const RowsIn<8>& phantom, const Views& views, const Grid& detector,
         const std::optional<Progress>& progress) {
        const auto report = [&](std::size_t done, std::size_t total) {
          CheckSignals();
          if (progress) (*progress)(done, total);
        };
        return Project(FromRows<Ellipsoid>(phantom), views.all, detector, report);
      },
      "phantom"_a, "views"_a, "detector"_a, "progress"_a.none(), WithoutGil());
  module.def(
      "draw",
      [](const RowsIn<8>& phantom, const Grid& grid) {
        return Draw(FromRows<Ellipsoid>(phantom), grid);
      },
      WithoutGil());
}

}  // namespace

void BindScans(nb::module_& module) {
  BindGeometry(module);
  BindPhantoms(module);
}

}  // namespace voxcl::python
