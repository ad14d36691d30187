#pragma once

// What the files of the module voxcl._core share. That module mirrors the C++ classes; the package
// in python/voxcl is what users call.

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/function.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>
#include <voxcl/voxcl.h>

#include <optional>
#include <variant>
#include <vector>

#include "core/choices.h"
#include "core/require.h"
#include "python/gil.h"

namespace voxcl::python {

namespace nb = nanobind;
using namespace nb::literals;

void BindDevices(nb::module_& module);
void BindImages(nb::module_& module);
void BindScans(nb::module_& module);
void BindReconstruction(nb::module_& module);
void BindRegistration(nb::module_& module);
void BindResampling(nb::module_& module);
void BindMeasuring(nb::module_& module);

/// Lets other Python threads run during a call, and Ctrl-C end it.
struct Working {
  Interruption interruption{CheckSignals};
  ReleasedGil release{};
};
using AsWork = nb::call_guard<Working>;
using WithoutGil = nb::call_guard<ReleasedGil>;

/// An OpenCL object, from PyOpenCL's int_ptr.
template <class Handle>
Handle FromAddress(std::uintptr_t address) {
  return reinterpret_cast<Handle>(address);  // NOLINT(performance-no-int-to-ptr)
}

using AnyOutput = std::variant<DeviceImage, ImageTarget>;
using AnyResult = std::variant<DeviceImage, Image>;

/// Calls `run` with images that are all on the device, or all on the host.
template <class Run, class... Inputs>
void OnOneSide(const Run& run, const AnyOutput& output, const Inputs&... inputs) {
  if (const auto* resident = std::get_if<DeviceImage>(&output))
    return run(*resident, std::get<DeviceImage>(inputs)...);
  run(std::get<ImageTarget>(output), std::get<ImageSource>(inputs)...);
}

/// A geometry that stays in C++. A bare vector would become a list.
struct Views {
  ScanGeometry all;
};

ImageSource ToSource(const AnyImage& image);

/// All pixels of an image in host memory: the caller's own if their layout allows, else a copy.
class Held {
 public:
  explicit Held(const AnyImage& image);
  [[nodiscard]] const ImageView& View() const { return *source_.InMemory(); }

 private:
  ImageSource source_;
};

std::shared_ptr<const Image> SharedCopy(const std::optional<AnyImage>& image);

// Structs of `kCount` doubles travel as the rows of an array.

template <std::size_t kCount>
using RowsIn = nb::ndarray<const double, nb::shape<-1, kCount>, nb::c_contig, nb::device::cpu>;
template <class Number>
using ArrayOut = nb::ndarray<nb::numpy, Number>;

template <class Row, class Rows>
std::vector<Row> FromRows(const Rows& rows) {
  const auto* first = reinterpret_cast<const Row*>(rows.data());
  return {first, first + rows.shape(0)};
}

/// Moves `value` to where Python owns it.
template <class Value>
std::pair<Value*, nb::capsule> HandOver(Value value) {
  auto* kept = new Value(std::move(value));
  return {kept, nb::capsule(kept, [](void* held) noexcept { delete static_cast<Value*>(held); })};
}

template <class Number, class Row>
ArrayOut<Number> ToRows(std::vector<Row> rows) {
  const auto [kept, owner] = HandOver(std::move(rows));
  if constexpr (std::is_same_v<Row, Number>) {
    return {kept->data(), {kept->size()}, owner};
  } else {
    return {kept->data(), {kept->size(), sizeof(Row) / sizeof(Number)}, owner};
  }
}

/// An option that is set by a word.
template <class Options, class Value>
void DefineChoice(nb::class_<Options>& options, const char* name, Value Options::* member,
                  const Choices<Value>& choices) {
  options.def_prop_rw(
      name, [member, &choices](const Options& self) { return WordFor(choices, self.*member); },
      [name, member, &choices](Options& self, const std::string& word) {
        std::vector<std::string> words;
        for (const auto& choice : choices) words.push_back(choice.first);
        Require(choices.count(word) == 1, "{} is {:?}, but must be one of {}", name, word, words);
        self.*member = choices.at(word);
      });
}

}  // namespace voxcl::python
