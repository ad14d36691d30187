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
  };

  explicit NumberTable(const std::filesystem::path& path);

  /// The last of the lines before the first that has a number, in lower case. It may have no cells.
  [[nodiscard]] const Row& Header() const { return header_; }
  /// The same for comments, since NumPy writes its header as one.
  [[nodiscard]] const Row& Comment() const { return comment_; }
  [[nodiscard]] const std::vector<Row>& Rows() const { return rows_; }

  /// This may be "nan" or "inf", as NumPy and MATLAB write them.
  [[nodiscard]] double Number(const Row& row, std::size_t column) const;

 private:
  Row header_{};
  Row comment_{};
  std::vector<Row> rows_;
  bool has_decimal_commas_ = false;
};

}  // namespace voxcl
