#include <itkCompositeTransform.h>
#include <itkHDF5TransformIO.h>
#include <itkMatlabTransformIO.h>
#include <itkTransformFactoryBase.h>
#include <itkTransformFileReader.h>
#include <voxcl/field.h>
#include <voxcl/itk/conversions.h>
#include <voxcl/itk/transform_file.h>

#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <cstdint>
#include <fstream>
#include <functional>
#include <numeric>
#include <optional>

#include "core/extension.h"
#include "core/require.h"
#include "io/byte_reader.h"
#include "io/image_io.h"
#include "io/on_file.h"
#include "io/require_good.h"
#include "io/text_lines.h"

namespace voxcl {
namespace fs = std::filesystem;
namespace {

using AnyTransform = itk::TransformBaseTemplate<double>;
using Transforms = std::vector<AnyTransform::Pointer>;

struct Entry {
  std::string type;
  std::optional<std::vector<double>> parameters;
  std::optional<std::vector<double>> fixed_parameters;
};

// ITK's own reader of this text drops a line or a number that it cannot use, and goes on.
std::vector<Entry> ReadEntries(const fs::path& path) {
  std::vector<Entry> entries;
  for (const auto& [number, text] : ReadLines(path)) {
    if (boost::trim_left_copy(text)[0] == '#') continue;
    const std::size_t colon = text.find(':');
    const std::string key = boost::trim_copy(text.substr(0, colon));
    const std::string value =
        colon == std::string::npos ? "" : boost::trim_copy(text.substr(colon + 1));
    if (key == "Transform") {
      entries.push_back({boost::replace_first_copy(value, "_float_", "_double_")});
      continue;
    }
    Require(!entries.empty() && (key == "Parameters" || key == "FixedParameters"),
            "line {} is not part of an ITK transform, which has the lines Transform:, Parameters: "
            "and FixedParameters:",
            number);
    auto& numbers =
        key == "Parameters" ? entries.back().parameters : entries.back().fixed_parameters;
    Require(!numbers, "line {} repeats {}:", number, key);
    numbers = ParseNumbers(Words(value), number);
  }
  return entries;
}

bool IsComposite(const AnyTransform& transform) {
  return std::string_view(transform.GetNameOfClass()) == "CompositeTransform";
}

itk::OptimizerParameters<double> Counted(const Entry& entry, const char* key,
                                         const std::vector<double>& given, std::size_t least,
                                         std::size_t most) {
  Require(given.size() >= least && given.size() <= most, "its {} has {} {}, but needs {}",
          entry.type, given.size(), key, most);
  itk::OptimizerParameters<double> values(given.size());
  std::ranges::copy(given, values.begin());
  return values;
}

// A transform on a grid has that grid's size first among its fixed parameters. ITK allocates for
// it unchecked.
void RequireFilledGrid(const Entry& entry, const std::vector<double>& fixed, std::size_t axes) {
  if (fixed.size() != axes * (axes + 3)) return;
  const double values = std::accumulate(fixed.begin(), fixed.begin() + axes,
                                        static_cast<double>(axes), std::multiplies<>());
  const std::size_t given = entry.parameters ? entry.parameters->size() : 0;
  Require(values == static_cast<double>(given) &&
              *std::min_element(fixed.begin(), fixed.begin() + axes) >= 1,
          "its {} has {} Parameters, but needs {}", entry.type, given, values);
}

AnyTransform::Pointer Make(const Entry& entry) {
  const itk::LightObject::Pointer object =
      itk::ObjectFactoryBase::CreateInstance(entry.type.c_str());
  AnyTransform::Pointer transform = dynamic_cast<AnyTransform*>(object.GetPointer());
  Require(transform.IsNotNull(), "ITK has no transform named \"{:.80}\"", entry.type);
  // The factory's own reference, which New() would drop.
  transform->UnRegister();
  if (IsComposite(*transform)) return transform;

  // Old files lack the fourth fixed parameter of this type, which is the order of its turns.
  const bool euler = boost::starts_with(entry.type, "Euler3D");
  const std::size_t fixed = transform->GetFixedParameters().size();
  const std::vector<double> given = entry.fixed_parameters.value_or(std::vector<double>{});
  RequireFilledGrid(entry, given, transform->GetInputSpaceDimension());
  transform->SetFixedParameters(Counted(entry, "FixedParameters", given, euler ? 3 : fixed, fixed));
  const std::size_t count = transform->GetNumberOfParameters();
  transform->SetParametersByValue(
      Counted(entry, "Parameters", entry.parameters.value_or(std::vector<double>{}), count, count));
  return transform;
}

// ITK's reader takes whatever is in memory for the numbers that a short file lacks.
void RequireWholeMatlabFile(const fs::path& path) {
  constexpr std::uint32_t kDouble = 0;
  constexpr std::uint32_t kFloat = 10;
  ByteReader file(path);
  while (file.Position() < file.Size()) {
    // The parameters, then the fixed ones.
    for (int record = 0; record < 2; ++record) {
      const auto type = file.Next<std::uint32_t>();
      Require(type == kDouble || type == kFloat, "it is not a .mat file as ITK writes one");
      const std::size_t rows = file.Next<std::uint32_t>();
      file.Skip(2 * sizeof(std::uint32_t));  // The one column, and the flag for complex numbers.
      const std::size_t name_length = file.Next<std::uint32_t>();
      file.Skip(name_length + rows * (type == kDouble ? sizeof(double) : sizeof(float)));
    }
  }
}

Transforms ReadAll(const fs::path& path) {
  RequireGood(std::ifstream(path));
  Require(!fs::is_directory(path), "it is a folder");
  const bool is_matlabs = Extension(path) == ".mat";
  if (is_matlabs) RequireWholeMatlabFile(path);
  itk::TransformFactoryBase::RegisterDefaultTransforms();
  using Reader = itk::TransformIOBaseTemplate<double>::Pointer;
  const Reader reader = is_matlabs ? Reader(itk::MatlabTransformIOTemplate<double>::New())
                                   : Reader(itk::HDF5TransformIOTemplate<double>::New());
  if (is_matlabs || reader->CanReadFile(path.string().c_str())) {
    const auto file = itk::TransformFileReaderTemplate<double>::New();
    file->SetTransformIO(reader);
    file->SetFileName(path.string());
    file->Update();
    return {file->GetTransformList()->begin(), file->GetTransformList()->end()};
  }
  Transforms transforms;
  for (const Entry& entry : ReadEntries(path)) transforms.push_back(Make(entry));
  Require(transforms.size() != 1 || !IsComposite(*transforms[0]),
          "its CompositeTransform is empty");
  return transforms;
}

template <unsigned kDimension>
Image FieldOf(const itk::Transform<double, kDimension, kDimension>& transform, const Grid& grid) {
  Image field(FieldFormat(grid));
  using Point = itk::Point<double, kDimension>;
  const auto step = Point(grid.PointAt({1, 0, 0}).data()) - Point(grid.origin.data());
  const auto rows = static_cast<std::ptrdiff_t>(grid.size[1] * grid.size[2]);
#pragma omp parallel for
  for (std::ptrdiff_t row = 0; row < rows; ++row) {
    float* values = field.Data<float>() + row * grid.size[0] * kDimension;
    const std::size_t slice = row / grid.size[1];
    Point point(
        grid.PointAt({0, static_cast<double>(row % grid.size[1]), static_cast<double>(slice)})
            .data());
    for (std::size_t x = 0; x < grid.size[0]; ++x, point += step) {
      values = std::copy_n((transform.TransformPoint(point) - point).data(), kDimension, values);
    }
  }
  return field;
}

template <unsigned kDimension>
std::variant<Affine, Image> Combine(const Transforms& transforms, const Grid& output) {
  const auto whole = itk::CompositeTransform<double, kDimension>::New();
  for (const AnyTransform::Pointer& each : transforms) {
    auto* part = dynamic_cast<itk::Transform<double, kDimension, kDimension>*>(each.GetPointer());
    Require(part != nullptr, "it is a {}D transform, but the images are {}D",
            each->GetInputSpaceDimension(), kDimension);
    whole->AddTransform(part);
  }
  if (whole->IsLinear()) return AffineOf(*whole);
  return FieldOf<kDimension>(*whole, output);
}

}  // namespace

std::variant<Affine, Image> ReadTransform(const fs::path& path, const Grid& output) {
  ImageFormat{output}.Validate();
  return OnFile("read", path, [&] {
    const Transforms transforms = ReadAll(path);
    Require(!transforms.empty(), "it holds no transform");
    Require(IsComposite(*transforms.front()) || transforms.size() == 1,
            "it holds {} transforms, and no CompositeTransform that joins them", transforms.size());
    return (output.dimension == 2 ? Combine<2> : Combine<3>)(transforms, output);
  });
}

}  // namespace voxcl
