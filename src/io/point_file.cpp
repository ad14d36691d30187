#include <voxcl/itk/point_file.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <ranges>
#include <regex>
#include <set>

#include "core/require.h"
#include "core/staged_file.h"
#include "io/number_table.h"
#include "io/on_file.h"
#include "io/text_lines.h"

namespace voxcl {
namespace {

std::vector<std::string> AxisNames(std::size_t dimension) {
  Require(dimension == 2 || dimension == 3, "points are 2D or 3D, not {}D", dimension);
  std::vector<std::string> names{"x", "y", "z"};
  names.resize(dimension);
  return names;
}

/// The axis that a column's name speaks of, as in "X (px)", "ref_y", "cx", "xcentroid" or "row".
std::optional<std::size_t> AxisHint(const std::string& name) {
  const auto pattern = [](const char* letter, const char* word) {
    return std::regex(fmt::format(
        R"((^|[^a-z])({0}|({1})s?\b(?!.?\d))|(^.|pos|ref|cent[a-z]*){0}($|[^a-z]))", letter, word));
  };
  static const std::array hints{pattern("x", "col|column"), pattern("y", "row"),
                                pattern("z", "slice")};
  constexpr std::size_t kLongestName = 100;
  for (std::size_t axis = 0; axis < hints.size(); ++axis) {
    if (std::regex_search(name.substr(0, kLongestName), hints[axis])) return axis;
  }
  return {};
}

/// The last line of the heading that names the columns, or null. NumPy writes it as a comment.
const NumberTable::Row* FindHeader(const NumberTable& table) {
  const std::size_t width = table.Rows().back().cells.size();
  for (const NumberTable::Row& row : std::views::reverse(table.Heading())) {
    const std::vector<std::string>& names = row.cells;
    const auto find = [&](const char* name) { return std::ranges::find(names, name); };
    Require(find("axis-0") == names.end() && find("centroid-0") == names.end(),
            "line {} names array axes, which run against x, y and z; rename them", row.line);
    std::set<std::size_t> axes;
    for (const std::string& name : names) {
      if (const auto axis = AxisHint(name)) axes.insert(*axis);
    }
    // A title mentions the axes apart. A header may be wider than a row whose last cells are empty.
    const bool fits = names.size() == width ||
                      (!row.is_comment && (AxisHint(names[0]) || find("y") - find("x") == 1));
    if (fits && axes.size() >= 2) return &row;
    Require(find("y") >= find("x") || find("x") == names.end(),
            "line {} speaks of y before x; say which column is which with a header, such as y,x",
            row.line);
  }
  return nullptr;
}

struct Columns {
  std::vector<std::string> names;
  std::array<std::size_t, 3> of_axis{0, 1, 2};
};

Columns FindColumns(const NumberTable& table, const std::vector<std::string>& axes) {
  const NumberTable::Row* header = FindHeader(table);
  if (header == nullptr) return {axes};
  const std::vector<std::string>& names = header->cells;
  const bool has_plain_x = std::ranges::contains(names, "x");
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
          header->line);
  return columns;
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
  const std::vector<std::string> kind =
      table.Header() != nullptr ? table.Header()->cells : std::vector<std::string>();
  const std::vector<NumberTable::Row>& rows = table.Rows();
  Require(kind != std::vector<std::string>{"index"},
          "it holds voxel indices, but physical points are needed");
  if (kind != std::vector<std::string>{"point"}) return 0;
  Require(rows[0].cells == std::vector{std::to_string(rows.size() - 1)},
          "it announces {:.20} points, but has {}", rows[0].cells[0], rows.size() - 1);
  return 1;
}

}  // namespace

std::vector<Vector3> ReadPoints(const std::filesystem::path& path, std::size_t dimension) {
  return OnFile("read", path, [&] {
    const std::vector<std::string> axes = AxisNames(dimension);
    const NumberTable table(path);
    Require(!table.Rows().empty(), "it has no points");
    Require(!table.StartsByCounting(0) || !table.Rows()[1].cells[0].contains('.'),
            "line {} counts the columns, so it may be a header or a point; remove it, or write 0.0",
            table.Rows()[0].line);
    const std::size_t first = SkipElastixCount(table);
    const Columns columns = FindColumns(table, axes);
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
