#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <vector>

namespace voxcl {

/// A text file of numbers in columns, as people and spreadsheets save one: separated by commas,
/// semicolons, tabs or spaces, perhaps with comments and a header. Failures are InvalidArgument.
class NumberTable {
 public:
  struct Row {
    std::size_t line;
    std::vector<std::string> cells;
    bool is_comment = false;
  };

  explicit NumberTable(const std::filesystem::path& path);

  /// The lines before the first that has a number, in lower case: titles, headers and comments.
  [[nodiscard]] const std::vector<Row>& Heading() const { return heading_; }
  [[nodiscard]] const std::vector<Row>& Rows() const { return rows_; }

  /// The last line of the heading that is no comment, or null.
  [[nodiscard]] const Row* Header() const;

  /// The first line between the rows that has separators and nothing else, or 0.
  [[nodiscard]] std::size_t LineOfEmptyCells() const { return line_of_empty_cells_; }

  /// Whether there is no header, and the first of several rows counts the columns from `first`.
  [[nodiscard]] bool StartsByCounting(std::size_t first) const;

  /// This may be "nan" or "inf", as NumPy and MATLAB write them.
  [[nodiscard]] double Number(const Row& row, std::size_t column) const;

 private:
  void DropEmptyColumns();

  std::vector<Row> heading_;
  std::size_t line_of_empty_cells_ = 0;
  std::vector<Row> rows_;
  bool has_decimal_commas_ = false;
};

}  // namespace voxcl
