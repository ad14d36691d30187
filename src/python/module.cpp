#include "python/binding.h"

namespace voxcl::python {
namespace {

template <class Kind>
bool Is(const Error& error) {
  return dynamic_cast<const Kind*>(&error) != nullptr;
}

const char* ClassOf(const Error& error) {
  if (Is<InvalidArgument>(error)) return "InvalidArgument";
  if (Is<FileError>(error)) return "FileError";
  if (Is<OverflowError>(error)) return "SumOverflow";
  if (Is<DeviceNotFound>(error)) return "DeviceNotFound";
  if (Is<OutOfMemory>(error)) return "OutOfMemory";
  if (Is<BuildError>(error)) return "BuildError";
  return Is<DeviceError>(error) ? "DeviceError" : "Error";
}

void Translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    const nb::object kind = nb::module_::import_("voxcl._errors").attr(ClassOf(error));
    PyErr_Format(kind.ptr(), "%s", error.what());
  }
}

}  // namespace
}  // namespace voxcl::python

NB_MODULE(_core, module) {  // NOLINT: the macro's own names and parameters.
  using namespace voxcl::python;
  // Devices that are open at exit are no leak.
  nb::set_leak_warnings(false);
  nb::register_exception_translator(Translate);
  module.attr("version") = VOXCL_VERSION;
  module.def("end_calls", EndCalls);
  BindDevices(module);
  BindImages(module);
  BindResampling(module);
  BindScans(module);
  BindReconstruction(module);
  BindRegistration(module);
  BindMeasuring(module);
}
