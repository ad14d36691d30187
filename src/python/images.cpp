#include <cstdint>

#include "python/binding.h"
#include "python/strided.h"

namespace voxcl::python {
namespace {

using Steps = std::vector<std::int64_t>;

/// The number of a pixel type in the module is its place in this list.
std::vector<std::string> PixelTypeNames() {
  std::vector<std::string> names;
  for (int type = 0; type <= static_cast<int>(PixelType::kFloat64); ++type)
    names.emplace_back(Name(static_cast<PixelType>(type)));
  return names;
}

ImageFormat RequirePitched(const ImageFormat& format, const Steps& steps, const char* role) {
  const std::optional<ImageFormat> pitched = Strided(format, steps).Pitched();
  Require(pitched.has_value(), "{} must be in C order, with adjacent pixels in each row", role);
  return *pitched;
}

void BindFormats(nb::module_& module) {
  module.def("pixel_types", PixelTypeNames);
  nb::class_<Grid>(module, "Grid")
      .def("__init__",
           [](Grid* self, const Size3& size, const Vector3& spacing, const Vector3& origin,
              const std::array<double, 9>& direction, std::size_t dimension) {
             const Grid grid{size, spacing, origin, direction, dimension};
             ImageFormat{grid}.Validate();
             new (self) Grid(grid);
           })
      .def_static("centred",
                  [](const Size3& size, const Vector3& spacing) {
                    const Grid grid = Grid::Centred(size, spacing);
                    ImageFormat{grid}.Validate();
                    return grid;
                  })
      .def_ro("size", &Grid::size)
      .def_ro("spacing", &Grid::spacing)
      .def_ro("origin", &Grid::origin)
      .def_ro("direction", &Grid::direction)
      .def_ro("dimension", &Grid::dimension)
      .def("point_at", &Grid::PointAt)
      .def("index_at", &Grid::IndexAt)
      .def("with_spacing", &Grid::WithSpacing)
      .def("matches", &Grid::Matches);
  nb::class_<ImageFormat>(module, "Format")
      .def("__init__", [](ImageFormat* self, const Grid& grid, int type, std::size_t components) {
        new (self) ImageFormat{grid, static_cast<PixelType>(type), components};
      });
}

template <class Owner>
ArrayOut<std::uint8_t> BytesOf(nb::pointer_and_handle<Owner> self) {
  return {self.p->Data(), {self.p->Format().Bytes()}, self.h};
}

// The sources and targets point into arrays, which they keep alive.
void BindHostImages(nb::module_& module) {
  nb::class_<ImageSource>(module, "Source")
      .def_static(
          "of",
          [](const nb::ndarray<nb::ro, nb::device::cpu>& array, const ImageFormat& format,
             const Steps& steps, bool as_float) {
            return Strided(format, steps)
                .Source(array.data(), as_float ? PixelType::kFloat32 : format.type);
          },
          nb::keep_alive<0, 1>());
  nb::class_<ImageTarget>(module, "Target")
      .def_static(
          "of",
          [](const nb::ndarray<nb::device::cpu>& array, const ImageFormat& format,
             const Steps& steps) {
            return ImageTarget({RequirePitched(format, steps, "out"), array.data()});
          },
          nb::keep_alive<0, 1>());
  nb::class_<Image>(module, "Owned")
      .def(nb::init<const ImageFormat&>())
      .def("bytes", BytesOf<Image>)
      .def(
          "target", [](Image& self) { return ImageTarget(self.MutableView()); },
          nb::keep_alive<0, 1>());
  nb::class_<PinnedImage>(module, "Pinned")
      .def(nb::init<const Device&, const ImageFormat&>(), WithoutGil())
      .def("bytes", BytesOf<PinnedImage>);
}

void BindDeviceImages(nb::module_& module) {
  nb::class_<DeviceImage>(module, "Resident")
      .def(nb::init<Device, const ImageFormat&>())
      .def_static(
          "upload",
          [](const Device& device, const ImageSource& image) {
            return DeviceImage(device, Held(image).View());
          },
          WithoutGil())
      .def_static("adopt",
                  [](const Device& device, std::uintptr_t buffer, const ImageFormat& format,
                     const Steps& steps) {
                    return DeviceImage(device, RequirePitched(format, steps, "a PyOpenCL array"),
                                       FromAddress<cl_mem>(buffer));
                  })
      .def("placed_on", &DeviceImage::PlacedOn)
      .def_prop_ro(
          "buffer",
          [](const DeviceImage& self) { return reinterpret_cast<std::uintptr_t>(self.Memory()); })

      .def(
          "download",
          [](const DeviceImage& self, const ImageTarget& target) {
            self.Download(*target.InMemory());
          },
          WithoutGil());
}

}  // namespace

ImageSource ToSource(const AnyImage& image) {
  return std::visit([](const auto& each) { return ImageSource(each); }, image);
}

Held::Held(const AnyImage& image) : source_(ToSource(image)) {
  if (!source_.InMemory()) source_ = ImageSource(source_.Read(source_.GetGrid().Whole()));
}

std::shared_ptr<const Image> SharedCopy(const std::optional<AnyImage>& image) {
  if (!image) return nullptr;
  const ImageSource source = ToSource(*image);
  return std::make_shared<const Image>(source.Read(source.GetGrid().Whole()));
}

void BindImages(nb::module_& module) {
  BindFormats(module);
  BindHostImages(module);
  BindDeviceImages(module);
}

}  // namespace voxcl::python
