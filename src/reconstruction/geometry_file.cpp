#include <voxcl/scan_geometry.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <cmath>
#include <locale>
#include <pugixml.hpp>
#include <sstream>

#include "core/require.h"
#include "core/staged_file.h"

namespace voxcl {
namespace {

constexpr const char* kRoot = "RTKThreeDCircularGeometry";

// How far RTK lets a stored matrix be from the one that the parameters give.
constexpr double kMatrixTolerance = 0.001;

struct Parameter {
  const char* element;
  double ViewGeometry::* value;
};

constexpr std::array kParameters{
    Parameter{"SourceToIsocenterDistance", &ViewGeometry::source_to_isocentre},
    Parameter{"SourceToDetectorDistance", &ViewGeometry::source_to_detector},
    Parameter{"GantryAngle", &ViewGeometry::gantry_angle},
    Parameter{"OutOfPlaneAngle", &ViewGeometry::out_of_plane_angle},
    Parameter{"InPlaneAngle", &ViewGeometry::in_plane_angle},
    Parameter{"SourceOffsetX", &ViewGeometry::source_offset_x},
    Parameter{"SourceOffsetY", &ViewGeometry::source_offset_y},
    Parameter{"ProjectionOffsetX", &ViewGeometry::projection_offset_x},
    Parameter{"ProjectionOffsetY", &ViewGeometry::projection_offset_y},
};

bool IsNamed(const pugi::xml_node& node, const char* name) {
  return boost::iequals(node.name(), name, std::locale::classic());
}

/// As in RTK, a value holds from where it appears until it is set again.
class GeometryReader {
 public:
  explicit GeometryReader(std::string file) : file_(std::move(file)) {}

  ScanGeometry Read(const pugi::xml_node& root) {
    for (const pugi::xml_node& node : root.children()) {
      if (IsNamed(node, "Projection")) {
        ReadProjection(node);
      } else {
        ReadValue(node);
      }
    }
    Require<FileError>(!views_.empty(), "{} has no <Projection> elements", file_);
    return views_;
  }

 private:
  void ReadProjection(const pugi::xml_node& projection) {
    std::vector<double> stored;
    for (const pugi::xml_node& node : projection.children()) {
      Require<FileError>(!IsNamed(node, "Projection"), "{}: view {} has another view inside it",
                         file_, views_.size());
      if (IsNamed(node, "Matrix")) {
        stored = Numbers(node, 12);
      } else {
        ReadValue(node);
      }
    }
    const std::array<double, 12> matrix = current_.Matrix();
    for (std::size_t entry = 0; entry < stored.size(); ++entry) {
      Require<FileError>(std::abs(stored[entry] - matrix[entry]) <= kMatrixTolerance,
                         "{}: entry {} of the <Matrix> of view {} is {}, but its parameters give "
                         "{:.9g}; correct them or remove the matrices",
                         file_, entry + 1, views_.size(), stored[entry], matrix[entry]);
    }
    views_.push_back(current_);
  }

  void ReadValue(const pugi::xml_node& node) {
    for (const Parameter& parameter : kParameters) {
      if (IsNamed(node, parameter.element)) current_.*parameter.value = Numbers(node, 1)[0];
    }
    if (IsNamed(node, "Angle")) current_.gantry_angle = Numbers(node, 1)[0];
    Require<FileError>(!IsNamed(node, "RadiusCylindricalDetector") || Numbers(node, 1)[0] == 0,
                       "{} describes a cylindrical detector; only flat ones are supported", file_);
  }

  [[nodiscard]] std::vector<double> Numbers(const pugi::xml_node& node, std::size_t count) const {
    std::string text;
    for (const pugi::xml_node& part : node.children()) text += part.value();
    std::istringstream stream(text);
    stream.imbue(std::locale::classic());
    std::vector<double> numbers(count);
    for (double& number : numbers) stream >> number;
    std::string rest;
    Require<FileError>(!stream.fail() && !(stream >> rest),
                       "{}: <{}> at view {} must hold {} with a decimal point and no unit, but "
                       "holds \"{}\"",
                       file_, node.name(), views_.size(),
                       count == 1 ? "a number" : fmt::format("{} numbers", count), text);
    return numbers;
  }

  std::string file_;
  ViewGeometry current_;
  ScanGeometry views_;
};

void AddElement(pugi::xml_node parent, const char* name, const std::string& text) {
  parent.append_child(name).text() = text.c_str();
}

}  // namespace

ScanGeometry ReadGeometry(const std::filesystem::path& path) {
  const std::string file = path.string();
  std::error_code error;
  Require<FileError>(!std::filesystem::is_directory(path, error),
                     "cannot read the geometry {}: it is a folder", file);
  pugi::xml_document document;
  const pugi::xml_parse_result parsed = document.load_file(path.c_str());
  Require<FileError>(parsed, "cannot read the geometry {}: {}{}", file, parsed.description(),
                     parsed.offset > 0 ? fmt::format(" at byte {}", parsed.offset) : "");
  const pugi::xml_node root = document.document_element();
  Require<FileError>(std::string_view(root.name()) == kRoot,
                     "{} is not an RTK geometry: its root is <{}>, not <{}>", file, root.name(),
                     kRoot);
  Require<FileError>(root.next_sibling().empty(), "{} has more than one root element", file);
  const std::string_view version = root.attribute("version").value();
  Require<FileError>(version == "2" || version == "3",
                     "{} has geometry version \"{}\", but only 2 and 3 can be read", file, version);
  return GeometryReader(file).Read(root);
}

void WriteGeometry(const ScanGeometry& geometry, const std::filesystem::path& path) {
  Require(!geometry.empty(), "the geometry has no views");
  pugi::xml_document document;
  document.append_child(pugi::node_doctype).set_value("RTKGEOMETRY");
  pugi::xml_node root = document.append_child(kRoot);
  root.append_attribute("version") = 3;

  // What all views share is written once, at the top.
  std::vector<Parameter> varying;
  for (const Parameter& parameter : kParameters) {
    const double first = geometry.front().*parameter.value;
    const auto differs = [&](const ViewGeometry& view) { return view.*parameter.value != first; };
    if (parameter.value == &ViewGeometry::gantry_angle || std::ranges::any_of(geometry, differs)) {
      varying.push_back(parameter);
    } else if (first != 0) {
      AddElement(root, parameter.element, fmt::to_string(first));
    }
  }
  for (const ViewGeometry& view : geometry) {
    const pugi::xml_node projection = root.append_child("Projection");
    for (const Parameter& parameter : varying) {
      AddElement(projection, parameter.element, fmt::to_string(view.*parameter.value));
    }
    AddElement(projection, "Matrix", fmt::format("{}", fmt::join(view.Matrix(), " ")));
  }
  std::ostringstream text;
  document.save(text, "  ");
  WriteWholeFile(path, text.str());
}

}  // namespace voxcl
