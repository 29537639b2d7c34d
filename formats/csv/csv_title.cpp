#include "formats/csv/csv_title.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <optional>

namespace headrace {
namespace {

using SampleRows = std::span<const SampleRow>;

constexpr std::size_t kMostTitleRows = 12;

// A number may be an amount, a date or a time. One that starts with a year may also name a column.
enum class CellKind : std::uint8_t { Blank, Text, Year, Number };

CellKind kind_of_cell(const SampleRow& row, std::size_t column) {
  std::string_view cell = column < row.cells.size() ? without_outer_spaces(row.cells[column]) : "";
  if (cell.empty()) return CellKind::Blank;
  cell.remove_prefix(std::min(cell.find_first_not_of(" +-.($€£"), cell.size() - 1));
  const auto is_of_a_word = [](char c) { return absl::ascii_isalpha(c) && c != 'T' && c != 'Z'; };
  if (!absl::ascii_isdigit(cell[0]) || std::ranges::any_of(cell, is_of_a_word))
    return CellKind::Text;
  const bool is_year = (cell.starts_with("19") || cell.starts_with("20")) &&
                       std::min(cell.find_first_not_of("0123456789"), cell.size()) == 4;
  return is_year ? CellKind::Year : CellKind::Number;
}

// What the first row looks like, against the columns of numbers below it.
enum class RowLook : std::uint8_t { Record, Unclear, Header };

RowLook look_of_first(SampleRows rows) {
  std::size_t words = 0;
  std::size_t years = 0;
  for (std::size_t column = 0; column < rows[0].cells.size(); ++column) {
    const auto below = [&](CellKind kind) {
      return std::ranges::count(rows.subspan(1), kind,
                                [&](const SampleRow& row) { return kind_of_cell(row, column); });
    };
    const auto numbers = below(CellKind::Number);
    if (numbers + below(CellKind::Year) <= 4 * below(CellKind::Text)) continue;
    const CellKind kind = kind_of_cell(rows[0], column);
    if (kind == CellKind::Number || (kind == CellKind::Year && below(kind) >= numbers))
      return RowLook::Record;
    words += kind == CellKind::Text ? 1 : 0;
    years += kind == CellKind::Year ? 1 : 0;
  }
  return words > 0 || years > 1 ? RowLook::Header : RowLook::Unclear;
}

bool has_number(const SampleRow& row) {
  for (std::size_t column = 0; column < row.cells.size(); ++column) {
    if (kind_of_cell(row, column) >= CellKind::Year) return true;
  }
  return false;
}

// As in "Account:,123".
bool is_labelled(const SampleRow& row) {
  return row.filled() > 0 && row.cells[0].ends_with(':') &&
         !row.cells[row.extent() - 1].ends_with(':');
}

// Not ",amount", which is the header of a table whose first column has no name.
bool is_one_cell(const SampleRow& row) {
  return row.filled() == 1 && (row.extent() == 1 || row.cells.size() > 2);
}

// Whether most rows below the first are as wide as it.
bool is_table(SampleRows rows) {
  const auto fits = [&](const SampleRow& row) { return row.fits(rows[0].cells.size()); };
  return rows[0].filled() > 1 &&
         2 * std::ranges::count_if(rows.subspan(1), fits) >= std::ssize(rows);
}

// Whether the first row also has a name for the last column that most rows fill.
bool is_named_table(SampleRows rows) {
  const std::size_t extent = rows[0].extent();
  const auto reaches_past = [&](const SampleRow& row) { return row.extent() > extent; };
  return is_table(rows) && !is_labelled(rows[0]) &&
         2 * std::ranges::count_if(rows.subspan(1), reaches_past) < std::ssize(rows);
}

// Whether a header and a record above `row` are of one table with it, so that a gap there is only
// an empty row.
bool is_within_table(SampleRows rows, std::size_t row) {
  for (std::size_t above = 0; above < row; ++above) {
    if (rows[above].cells == rows[row].cells) return true;
    if (above + 1 < row && rows[above].extent() >= rows[row].extent() &&
        is_named_table(rows.subspan(above)) && !has_number(rows[above]) &&
        has_number(rows[above + 1]))
      return true;
  }
  return false;
}

// The row with the best claim to be the header.
std::optional<std::size_t> find_table(SampleRows rows) {
  const std::size_t end = std::min(rows.size() - 1, kMostTitleRows + 1);
  for (std::size_t row = 1; row < end; ++row) {
    const SampleRows table = rows.subspan(row);
    if (rows[row].after_gap && is_named_table(table) && look_of_first(table) == RowLook::Header &&
        !is_within_table(rows, row))
      return row;
  }
  for (std::size_t row = 0; row < end; ++row) {
    const SampleRows table = rows.subspan(row);
    const bool is_sentence = rows[row].is_spaced() && !rows[row + 1].is_spaced();
    if (!is_named_table(table) || (row == 0 && is_sentence)) continue;
    // A header whose last names are missing.
    const bool is_below_header = row > 1 && !rows[row].after_gap &&
                                 is_table(rows.subspan(row - 1)) &&
                                 look_of_first(table) == RowLook::Record;
    return is_below_header ? row - 1 : row;
  }
  return std::nullopt;
}

// What speaks for the rows above a table being its title.
struct TitleSigns {
  TitleSigns(SampleRows rows, std::size_t row)
      : above(rows.first(row)),
        table(rows.subspan(row)),
        is_alone(is_one_cell(above[0])),
        is_worded(is_labelled(above[0]) || (above[0].is_spaced() && !table[0].is_spaced())),
        is_narrow(above[0].cells.size() < table[0].extent()),
        is_short(above[0].extent() < table[0].extent()) {}

  // The row below the title has names above numbers.
  HeaderChoice::Kind over_names() const {
    const bool has_gap = table[0].after_gap;
    const bool is_own_table = above.size() > 2 && look_of_first(above) == RowLook::Header;
    if (is_clear() || (has_gap && (is_worded || (is_short && !is_own_table))))
      return HeaderChoice::BelowTitle;
    return has_gap || is_worded || is_short ? HeaderChoice::Ambiguous : HeaderChoice::First;
  }

  // It has numbers above numbers.
  HeaderChoice::Kind over_numbers() const {
    const auto fits_first = [&](const SampleRow& row) { return row.fits(above[0].cells.size()); };
    const bool is_needed =
        table[0].after_gap || (is_narrow && std::ranges::none_of(table, fits_first));
    return is_clear() && is_needed ? HeaderChoice::Ambiguous : HeaderChoice::First;
  }

  // Its values tell nothing, so only the layout can.
  HeaderChoice::Kind over_text() const {
    const bool has_gap = table[0].after_gap;
    if (is_clear() && !table[1].after_gap && (has_gap || is_caption()))
      return HeaderChoice::BelowTitle;
    return is_clear() || is_narrow || (has_gap && (is_worded || is_short)) ? HeaderChoice::Ambiguous
                                                                           : HeaderChoice::First;
  }

  bool is_clear() const { return is_alone || (is_worded && is_short); }

  // Too narrow for a header, unless that is of one column with values such as "Doe, Pat".
  bool is_caption() const {
    const auto is_part = [&](const SampleRow& row) {
      return (row.cells.size() < table[0].extent() || is_one_cell(row)) &&
             (row.text.contains(' ') || table[0].extent() > 2);
    };
    return is_narrow && !table[0].is_spaced() && std::ranges::all_of(above, is_part);
  }

  SampleRows above;
  SampleRows table;
  bool is_alone;   // The first row is one cell,
  bool is_worded;  // or a label or a sentence.
  bool is_narrow;  // It has fewer cells than the table,
  bool is_short;   // or at least fills fewer.
};

// In one column a blank line may be an empty value, so it also takes words above it, and a name
// above numbers below it.
std::optional<std::size_t> find_column_below_title(SampleRows rows) {
  const auto is_wider = [](const SampleRow& row) { return row.cells.size() != 1; };
  if (std::ranges::any_of(rows, is_wider) || !rows[0].text.contains(' ')) return std::nullopt;
  for (std::size_t row = 1; row + 2 < rows.size() && row <= kMostTitleRows; ++row) {
    if (rows[row].after_gap && look_of_first(rows.subspan(row)) == RowLook::Header) return row;
    if (has_number(rows[row])) break;
  }
  return std::nullopt;
}

// Too little to stop on, but the second row would make a header too.
bool is_doubtful(SampleRows rows) {
  const SampleRow& first = rows[0];
  const SampleRow& next = rows[1];
  if (first.text.starts_with('#') && next.text.starts_with('#')) return true;
  const std::size_t width = first.cells.size();
  if (has_number(next) || next.filled() < width) return false;
  return first.filled() < width || (width == 1 && next.after_gap) ||
         (first.is_spaced() && !next.is_spaced());
}

}  // namespace

HeaderChoice choose_header(SampleRows rows) {
  if (rows.size() < 3 || rows[0].cells.empty()) return {};
  if (const std::size_t row = find_table(rows).value_or(0); row > 0) {
    const TitleSigns signs(rows, row);
    const RowLook look = look_of_first(signs.table);
    const HeaderChoice::Kind kind = look == RowLook::Header   ? signs.over_names()
                                    : look == RowLook::Record ? signs.over_numbers()
                                                              : signs.over_text();
    if (kind != HeaderChoice::First) return {kind, row};
  }
  if (const auto row = find_column_below_title(rows)) return {HeaderChoice::BelowTitle, *row};
  return {is_doubtful(rows) ? HeaderChoice::Doubtful : HeaderChoice::First};
}

bool may_yet_be_title(SampleRows rows) {
  if (rows[0].filled() > 1 && !is_labelled(rows[0]) && !rows[0].is_spaced()) return false;
  if (rows.size() == 1) return true;
  const bool splits = rows.back().text.find_first_of(kCsvDelimiters) != std::string_view::npos;
  return splits && rows.size() <= kMostTitleRows + 1 && !find_table(rows);
}

}  // namespace headrace
