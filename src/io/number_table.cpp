#include "io/number_table.h"

#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <ranges>
#include <regex>

#include "core/require.h"
#include "io/text_lines.h"

namespace voxcl {
namespace {

using Cells = std::vector<std::string>;

// A line has one kind of separator, so that a decimal comma is never taken for one.
char SeparatorOf(const std::string& line) {
  if (line.contains(';')) return ';';
  if (line.contains('\t') && !line.contains(",\t")) return '\t';
  return line.contains(',') ? ',' : ' ';
}

/// Quotes shield separators.
Cells Separated(const std::string& line, char separator) {
  Cells cells(1);
  bool quoted = false;
  for (const char letter : line) {
    if (letter == '"') {
      quoted = !quoted;
    } else if (letter == separator && !quoted) {
      cells.emplace_back();
    } else {
      cells.back() += letter;
    }
  }
  return cells;
}

Cells Split(const std::string& line) {
  const char separator = SeparatorOf(line);
  Cells cells = separator == ' ' ? Words(line) : Separated(line, separator);
  for (std::string& cell : cells)
    boost::trim_if(cell,
                   [](char letter) { return letter == ' ' || letter == '\t' || letter == '"'; });
  // Spreadsheets pad rows with empty cells.
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return cells;
}

/// Neither a unit, as in "x (px)", nor a label, as in "columns: x y", is a column of its own.
Cells Names(const std::string& line) {
  Cells names = Split(boost::to_lower_copy(line));
  if (names.size() > 1 && names[0].ends_with(":")) names.erase(names.begin());
  std::erase_if(names, [](const std::string& name) { return name.find_first_of("([") == 0; });
  return names;
}

std::string WithPoint(const std::string& cell) { return boost::replace_first_copy(cell, ",", "."); }

// A mistyped number, or a spreadsheet's missing one, must not pass for a header.
bool IsData(const std::string& cell) {
  static const std::regex start(
      R"(([-+.(\[]|\xE2\x88\x92)*\d|(n/?a|null|none|-+)$|#n/a|#[a-z/0]+[!?])", std::regex::icase);
  constexpr std::size_t kTelling = 12;
  return ParseNumber(cell) ||
         std::regex_search(cell.substr(0, kTelling), start, std::regex_constants::match_continuous);
}

bool IsComment(const std::string& line) {
  return line.starts_with("%") || (line.starts_with("#") && !IsData(line));
}

/// Whether a comma in this cell cannot be one between thousands.
bool ProvesDecimalComma(const std::string& cell) {
  constexpr std::size_t kGroupDigits = 3;
  const std::size_t comma = cell.find(',');
  if (comma == std::string::npos || !ParseNumber(WithPoint(cell))) return false;
  const std::string whole = boost::trim_left_copy_if(cell.substr(0, comma), boost::is_any_of("+-"));
  return cell.size() - comma - 1 != kGroupDigits || whole == "0" || whole.size() > kGroupDigits;
}

}  // namespace

NumberTable::NumberTable(const std::filesystem::path& path) {
  std::size_t empty_line = 0;
  for (const auto& [line, text] : ReadLines(path)) {
    const bool is_comment = IsComment(text);
    Cells cells = is_comment ? Cells() : Split(text.substr(0, text.find(" # ")));
    if (rows_.empty() && std::ranges::none_of(cells, IsData)) {
      Cells names = Names(text.substr(is_comment ? 1 : 0));
      if (!names.empty()) heading_.push_back({line, std::move(names), is_comment});
    } else if (!cells.empty()) {
      has_decimal_commas_ = has_decimal_commas_ || std::ranges::any_of(cells, ProvesDecimalComma);
      rows_.push_back({line, std::move(cells)});
      line_of_empty_cells_ = empty_line;
    } else if (!is_comment && empty_line == 0) {
      empty_line = line;
    }
  }
  if (Header() == nullptr) DropEmptyColumns();
}

// Indents and doubled tabs make such columns.
void NumberTable::DropEmptyColumns() {
  for (std::size_t column = rows_.empty() ? 0 : rows_[0].cells.size(); column-- > 0;) {
    const auto is_empty = [&](const Row& row) {
      return column < row.cells.size() && row.cells[column].empty();
    };
    if (rows_.size() < 2 || !std::ranges::all_of(rows_, is_empty)) continue;
    for (Row& row : rows_) row.cells.erase(row.cells.begin() + static_cast<std::ptrdiff_t>(column));
  }
}

const NumberTable::Row* NumberTable::Header() const {
  const auto last = std::ranges::find_if(std::views::reverse(heading_),
                                         [](const Row& row) { return !row.is_comment; });
  return last == heading_.rend() ? nullptr : &*last;
}

bool NumberTable::StartsByCounting(std::size_t first) const {
  return Header() == nullptr && rows_.size() >= 2 &&
         std::all_of(rows_[0].cells.begin(), rows_[0].cells.end(),
                     [&](const std::string& cell) { return cell == std::to_string(first++); });
}

double NumberTable::Number(const Row& row, std::size_t column) const {
  const std::string& cell = row.cells.at(column);
  Require(!has_decimal_commas_ || !cell.contains('.'),
          "line {} has \"{:.40}\", but other numbers have a decimal comma", row.line, cell);
  if (const auto number = has_decimal_commas_ ? ParseNumber(WithPoint(cell)) : ParseNumber(cell))
    return *number;
  Require(!ParseNumber(WithPoint(cell)),
          "line {} has \"{:.40}\", whose comma may mark decimals or thousands; use a decimal point",
          row.line, cell);
  ThrowNotANumber(cell, row.line);
}

}  // namespace voxcl
