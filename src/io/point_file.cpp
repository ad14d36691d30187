#include <voxcl/itk/point_file.h>

#include <boost/algorithm/string.hpp>

#include "core/require.h"
#include "core/staged_file.h"
#include "io/image_io.h"
#include "io/text_lines.h"

namespace voxcl {
namespace {

std::vector<std::string> AxisNames(std::size_t dimension) {
  Require(dimension == 2 || dimension == 3, "points are 2D or 3D, not {}D", dimension);
  std::vector<std::string> names{"x", "y", "z"};
  names.resize(dimension);
  return names;
}

// A line has one kind of separator, so that a decimal comma is never taken for one.
std::vector<std::string> Cells(const std::string& line) {
  const char separator = boost::contains(line, ";")    ? ';'
                         : boost::contains(line, "\t") ? '\t'
                                                       : ',';
  std::vector<std::string> cells;
  if (separator == '\t' || line.find(separator) == std::string::npos) {
    cells = Words(line);
  } else {
    boost::split(cells, line, [&](char letter) { return letter == separator; });
  }
  for (std::string& cell : cells) boost::trim_if(cell, boost::is_any_of(" \""));
  // Spreadsheets pad rows with empty cells.
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return cells;
}

void DropHeader(std::vector<TextLine>& lines, std::size_t dimension) {
  if (lines.empty()) return;
  const std::string first = boost::to_lower_copy(lines[0].text);
  Require(first != "index", "it holds voxel indices, but physical points are needed");
  if (first == "point" && lines.size() >= 2) {
    Require(lines[1].text == std::to_string(lines.size() - 2),
            "it announces {:.20} points, but has {}", lines[1].text, lines.size() - 2);
    lines.erase(lines.begin(), lines.begin() + 2);
  } else if (Cells(first) == AxisNames(dimension)) {
    lines.erase(lines.begin());
  }
}

}  // namespace

std::vector<Vector3> ReadPoints(const std::filesystem::path& path, std::size_t dimension) {
  return OnFile("read", path, [&] {
    const std::vector<std::string> axes = AxisNames(dimension);
    std::vector<TextLine> lines = ReadLines(path);
    DropHeader(lines, dimension);
    std::vector<Vector3> points;
    for (const auto& [number, text] : lines) {
      const std::vector<std::string> cells = Cells(text);
      if (cells.empty()) continue;
      Require(cells.size() == dimension, "line {} has {} values, but needs {}", number,
              cells.size(), fmt::join(axes, ","));
      const std::vector<double> values = ParseNumbers(cells, number);
      std::copy(values.begin(), values.end(), points.emplace_back().begin());
    }
    Require(!points.empty(), "it has no points");
    return points;
  });
}

void WritePoints(const std::vector<Vector3>& points, std::size_t dimension,
                 const std::filesystem::path& path) {
  std::string text = fmt::format("{}\n", fmt::join(AxisNames(dimension), ","));
  for (const Vector3& point : points) {
    text += fmt::format("{}\n", fmt::join(point.data(), point.data() + dimension, ","));
  }
  WriteWholeFile(path, text);
}

}  // namespace voxcl
