#include "io/number_table.h"

#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <boost/tokenizer.hpp>

#include <regex>

#include "core/require.h"
#include "io/text_lines.h"

namespace voxcl {
namespace {

using Cells = std::vector<std::string>;

// A line has one kind of separator, so that a decimal comma is never taken for one.
Cells Split(const std::string& line) {
  const auto has = [&](const char* text) { return boost::contains(line, text); };
  const std::string separator = has(";")                   ? ";"
                                : has("\t") && !has(",\t") ? "\t"
                                : has(",")                 ? ","
                                                           : "";
  Cells cells = separator.empty() ? Words(line) : Cells();
  if (!separator.empty()) {
    const boost::tokenizer tokens(line, boost::escaped_list_separator<char>("", separator, "\""));
    cells.assign(tokens.begin(), tokens.end());
  }
  for (std::string& cell : cells) boost::trim_if(cell, boost::is_any_of(" \t\""));
  // Spreadsheets pad rows with empty cells.
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return cells;
}

/// A unit, as in "x (px)", is no column of its own.
Cells Names(const std::string& line) {
  Cells names = Split(boost::to_lower_copy(line));
  names.erase(std::remove_if(names.begin(), names.end(),
                             [](const std::string& name) { return name.find_first_of("([") == 0; }),
              names.end());
  return names;
}

std::string WithPoint(const std::string& cell) { return boost::replace_first_copy(cell, ",", "."); }

// A mistyped number, or a spreadsheet's missing one, must not pass for a header.
bool IsData(const std::string& cell) {
  static const std::regex start(R"(([-+.(\[]|\xE2\x88\x92)*\d|NA$|#N/A|#[A-Z/0]+[!?])");
  constexpr std::size_t kTelling = 12;
  return ParseNumber(cell) ||
         std::regex_search(cell.substr(0, kTelling), start, std::regex_constants::match_continuous);
}

bool IsComment(const std::string& line) {
  return boost::starts_with(line, "%") || (boost::starts_with(line, "#") && !IsData(line));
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
  for (const auto& [line, text] : ReadLines(path)) {
    if (IsComment(text)) {
      if (rows_.empty()) comment_ = {line, Names(text.substr(1))};
      continue;
    }
    Cells cells = Split(text);
    if (cells.empty()) continue;
    if (rows_.empty() && std::none_of(cells.begin(), cells.end(), IsData)) {
      header_ = {line, Names(text)};
      continue;
    }
    has_decimal_commas_ =
        has_decimal_commas_ || std::any_of(cells.begin(), cells.end(), ProvesDecimalComma);
    rows_.push_back({line, std::move(cells)});
  }
}

double NumberTable::Number(const Row& row, std::size_t column) const {
  const std::string& cell = row.cells.at(column);
  Require(!has_decimal_commas_ || !boost::contains(cell, "."),
          "line {} has \"{:.40}\", but other numbers have a decimal comma", row.line, cell);
  if (const auto number = ParseNumber(has_decimal_commas_ ? WithPoint(cell) : cell)) return *number;
  Require(!ParseNumber(WithPoint(cell)),
          "line {} has \"{:.40}\", whose comma may mark decimals or thousands; use a decimal point",
          row.line, cell);
  ThrowNotANumber(cell, row.line);
}

}  // namespace voxcl
