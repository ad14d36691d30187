#include "io/text_matrix.h"

#include <algorithm>
#include <set>

#include "core/extension.h"
#include "core/pixel_traits.h"
#include "core/require.h"
#include "io/number_table.h"

namespace voxcl {
namespace {

/// pandas heads the columns 0, 1, 2 and so on, and R from 1. A ramp starts with the same line, but
/// its next row rises by ones too.
void RequireNoNumberedHeader(const Image& image, const NumberTable& table) {
  constexpr std::size_t kFewestToTell = 3;
  const std::size_t width = image.GetGrid().size[0];
  if (width < kFewestToTell || !(table.StartsByCounting(0) || table.StartsByCounting(1))) return;
  const double* next = image.Data<double>() + width;
  const NumberTable::Row& first = table.Rows().front();
  Require(std::adjacent_find(next, next + width, [](double a, double b) { return b != a + 1; }) ==
              next + width,
          "line {} counts the columns, so it may be a header or pixels; remove it, or write its "
          "numbers as {}.0",
          first.line, first.cells.front());
}

}  // namespace

bool HasTextName(const std::filesystem::path& path) {
  static const std::set<std::string> extensions{".csv", ".dat", ".tsv", ".txt"};
  return extensions.contains(Extension(path));
}

Image ReadTextMatrix(const std::filesystem::path& path) {
  const NumberTable table(path);
  const std::vector<NumberTable::Row>& rows = table.Rows();
  Require(!rows.empty(), "it has no numbers");
  if (const NumberTable::Row* header = table.Header()) {
    Require(
        !header->cells.front().empty(),
        "line {} has no name for the first column, which may number the rows; remove that column",
        header->line);
  }
  Require(table.LineOfEmptyCells() == 0,
          "line {} has only empty cells, which may be a row of the image; remove it, or write nan",
          table.LineOfEmptyCells());
  Grid grid{{rows.front().cells.size(), rows.size(), 1}};
  grid.dimension = 2;
  for (const NumberTable::Row& row : rows) {
    Require(row.cells.size() == grid.size[0], "line {} has {} values, but line {} has {}", row.line,
            row.cells.size(), rows.front().line, grid.size[0]);
  }
  Image image({grid, PixelType::kFloat64});
  auto* pixel = image.Data<double>();
  for (const NumberTable::Row& row : rows) {
    for (std::size_t column = 0; column < grid.size[0]; ++column)
      *pixel++ = table.Number(row, column);
  }
  RequireNoNumberedHeader(image, table);
  return image;
}

std::string AsTextMatrix(const ImageView& image, const std::filesystem::path& path) {
  const Size3& size = image.format.grid.size;
  Require(size[2] == 1 && image.format.components == 1,
          "text holds one slice of scalars only; try .mha, .nrrd or .nii.gz");
  const char* separator = Extension(path) == ".csv" ? "," : "\t";
  return WithPixel(image.format.type, [&](auto pixel) {
    std::string text;
    const auto* row = static_cast<const decltype(pixel)*>(image.data);
    for (std::size_t y = 0; y < size[1]; ++y, row += size[0]) {
      // A decimal point keeps the first row from passing for a header.
      text += fmt::format(fmt::runtime(std::is_integral_v<decltype(pixel)> ? "{}.0\n" : "{:#}\n"),
                          fmt::join(row, row + size[0], separator));
    }
    return text;
  });
}

}  // namespace voxcl
