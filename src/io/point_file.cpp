#include <voxcl/itk/point_file.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <regex>

#include "core/require.h"
#include "core/staged_file.h"
#include "io/image_io.h"
#include "io/number_table.h"
#include "io/text_lines.h"

namespace voxcl {
namespace {

std::vector<std::string> AxisNames(std::size_t dimension) {
  Require(dimension == 2 || dimension == 3, "points are 2D or 3D, not {}D", dimension);
  std::vector<std::string> names{"x", "y", "z"};
  names.resize(dimension);
  return names;
}

/// The axis that a column's name speaks of, as in "X (px)", "ref_y", "xcentroid" or "row".
std::optional<std::size_t> AxisHint(const std::string& name) {
  static const std::array hints{std::regex("(^|[^a-z])(x|col)|(pos|ref|cent[a-z]*)x"),
                                std::regex("(^|[^a-z])(y|row)|(pos|ref|cent[a-z]*)y"),
                                std::regex("(^|[^a-z])(z|slice)|(pos|ref|cent[a-z]*)z")};
  constexpr std::size_t kLongestName = 100;
  for (std::size_t axis = 0; axis < hints.size(); ++axis) {
    if (std::regex_search(name.substr(0, kLongestName), hints[axis])) return axis;
  }
  return {};
}

struct Columns {
  std::vector<std::string> names;
  std::array<std::size_t, 3> of_axis{0, 1, 2};
};

Columns FindColumns(const NumberTable::Row& header, const std::vector<std::string>& axes) {
  const std::vector<std::string>& names = header.cells;
  // A title or other words leave the columns in their usual order.
  if (names.size() < 2 || std::none_of(names.begin(), names.end(), AxisHint)) return {axes};
  const bool has_plain_x = std::count(names.begin(), names.end(), "x") > 0;
  Columns columns{names};
  std::array<std::size_t, 3> mentions{};
  for (std::size_t column = 0; column < names.size(); ++column) {
    const std::optional<std::size_t> axis = AxisHint(names[column]);
    if (!axis || (has_plain_x && names[column].size() > 1)) continue;
    ++mentions[*axis];
    columns.of_axis[*axis] = column;
  }
  Require(mentions == std::array<std::size_t, 3>{1, 1, axes.size() - 2},
          "its header must name each of {} once, and no other axis (line {})", fmt::join(axes, ","),
          header.line);
  return columns;
}

/// A comment is the header if it is no more than the names of the axes.
const NumberTable::Row& HeaderOf(const NumberTable& table, const std::vector<std::string>& axes) {
  const std::vector<std::string>& words = table.Comment().cells;
  const bool names_axes =
      words.size() == axes.size() && std::all_of(words.begin(), words.end(), AxisHint);
  return table.Header().cells.empty() && names_axes ? table.Comment() : table.Header();
}

Vector3 ParsePoint(const NumberTable& table, const NumberTable::Row& row, const Columns& columns,
                   std::size_t dimension) {
  Vector3 point{};
  for (std::size_t axis = 0; axis < dimension; ++axis) {
    const std::size_t column = columns.of_axis[axis];
    Require(column < row.cells.size() && row.cells.size() <= columns.names.size(),
            "line {} has {} values, but needs {}", row.line, row.cells.size(),
            fmt::join(columns.names, ","));
    point[axis] = table.Number(row, column);
    if (!std::isfinite(point[axis])) ThrowNotANumber(row.cells[column], row.line);
  }
  return point;
}

/// elastix starts a file with the kind of its points, and their number.
std::size_t SkipElastixCount(const NumberTable& table) {
  const std::vector<std::string>& kind = table.Header().cells;
  const std::vector<NumberTable::Row>& rows = table.Rows();
  Require(kind != std::vector<std::string>{"index"},
          "it holds voxel indices, but physical points are needed");
  if (kind != std::vector<std::string>{"point"} || rows.empty()) return 0;
  Require(rows[0].cells == std::vector{std::to_string(rows.size() - 1)},
          "it announces {:.20} points, but has {}", rows[0].cells[0], rows.size() - 1);
  return 1;
}

}  // namespace

std::vector<Vector3> ReadPoints(const std::filesystem::path& path, std::size_t dimension) {
  return OnFile("read", path, [&] {
    const std::vector<std::string> axes = AxisNames(dimension);
    const NumberTable table(path);
    const std::size_t first = SkipElastixCount(table);
    const Columns columns = FindColumns(HeaderOf(table, axes), axes);
    std::vector<Vector3> points;
    for (std::size_t row = first; row < table.Rows().size(); ++row) {
      points.push_back(ParsePoint(table, table.Rows()[row], columns, dimension));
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
