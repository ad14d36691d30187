#include <voxcl/itk/point_file.h>

#include <algorithm>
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
  std::vector<std::string> cells = Words(line);
  for (const char* separator : {",", "\t", ";"}) {
    if (boost::contains(line, separator)) boost::split(cells, line, boost::is_any_of(separator));
  }
  for (std::string& cell : cells) boost::trim_if(cell, boost::is_any_of(" \""));
  // Spreadsheets pad rows with empty cells.
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return cells;
}

// A comment needs its space, since #N/A is a spreadsheet's missing number.
bool HoldsNothing(const TextLine& line) {
  return line.text == "#" || boost::starts_with(line.text, "# ") || Cells(line.text).empty();
}

/// Takes any header off `lines`, and returns the names of the columns.
std::vector<std::string> TakeHeader(std::vector<TextLine>& lines,
                                    const std::vector<std::string>& axes) {
  const std::string first = boost::to_lower_copy(lines.front().text);
  Require(first != "index", "it holds voxel indices, but physical points are needed");
  if (first == "point" && lines.size() >= 2) {
    Require(lines[1].text == std::to_string(lines.size() - 2),
            "it announces {:.20} points, but has {}", lines[1].text, lines.size() - 2);
    lines.erase(lines.begin(), lines.begin() + 2);
    return axes;
  }
  std::vector<std::string> names = Cells(first);
  const auto count = [&](const std::string& name) {
    return std::count(names.begin(), names.end(), name);
  };
  if (count("x") == 0) return axes;
  Require(count("x") == 1 && count("y") == 1 && count("z") == (axes.size() == 3 ? 1 : 0),
          "its header must name each of {} once, and no other axis", fmt::join(axes, ","));
  lines.erase(lines.begin());
  return names;
}

Vector3 ParsePoint(const TextLine& line, const std::vector<std::string>& columns,
                   const std::vector<std::string>& axes) {
  const std::vector<std::string> cells = Cells(line.text);
  std::vector<std::string> coordinates;
  for (const std::string& axis : axes) {
    const std::size_t column = std::find(columns.begin(), columns.end(), axis) - columns.begin();
    Require(column < cells.size() && cells.size() <= columns.size(),
            "line {} has {} values, but needs {}", line.number, cells.size(),
            fmt::join(columns, ","));
    coordinates.push_back(cells[column]);
  }
  Vector3 point{};
  std::copy_n(ParseNumbers(coordinates, line.number).begin(), axes.size(), point.begin());
  return point;
}

}  // namespace

std::vector<Vector3> ReadPoints(const std::filesystem::path& path, std::size_t dimension) {
  return OnFile("read", path, [&] {
    const std::vector<std::string> axes = AxisNames(dimension);
    std::vector<TextLine> lines = ReadLines(path);
    lines.erase(std::remove_if(lines.begin(), lines.end(), HoldsNothing), lines.end());
    const std::vector<std::string> columns = lines.empty() ? axes : TakeHeader(lines, axes);
    Require(!lines.empty(), "it has no points");
    std::vector<Vector3> points(lines.size());
    std::transform(lines.begin(), lines.end(), points.begin(),
                   [&](const TextLine& line) { return ParsePoint(line, columns, axes); });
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
