#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/csv/csv_scan.h"

// Splits CSV text into rows, and holds the one rule for a row with broken quoting: it ends with
// the line on which the faulty field began, so that a lost quote does not swallow its neighbours.
namespace headrace {

constexpr std::string_view kLineEnds = "\r\n";

struct CsvRow {
  const char* base;  // What the positions count from.
  std::uint32_t start;
  std::span<const std::uint32_t> ends;  // Of each field.
  std::span<const std::uint32_t> specials;
  bool may_have_quotes;

  bool is_plain() const { return !may_have_quotes && specials.empty(); }
  std::string_view text() const { return {base + start, ends.back() - start}; }
  // With its quotes, if it has any.
  std::string_view raw_field(std::size_t column) const {
    const std::uint32_t from = column == 0 ? start : ends[column - 1] + 1;
    return {base + from, ends[column] - from};
  }
  // The values of its first fields.
  std::vector<std::string> cells(char delimiter, const CsvDialect& dialect,
                                 std::size_t most) const {
    std::vector<std::string> all;
    for (std::size_t column = 0; column < std::min(ends.size(), most); ++column) {
      std::string& cell = all.emplace_back(raw_field(column));
      cell.resize(dialect.read_field(raw_field(column), delimiter, cell.data()) - cell.data());
    }
    return all;
  }
};

// Where the row ends that `scan` stopped in; `npos` if not within `text`.
inline std::size_t broken_row_end(std::string_view text, const CsvScan& scan) {
  return text.find_first_of(kLineEnds, scan.field_start);
}

// Calls `on_row(CsvRow)` or `on_broken(text)` for each line of `text` that is not blank, or a
// comment.
template <typename OnRow, typename OnBroken>
void each_csv_row(std::string_view text, char delimiter, const CsvDialect& dialect, CsvIndex& index,
                  OnRow on_row, OnBroken on_broken) {
  const bool has_comments = !dialect.comment.empty();
  while (!text.empty()) {
    const CsvScan scan = scan_csv(text, delimiter, dialect, &index);
    if (scan.stop == CsvScan::AtEnd && scan.rows_end < text.size()) {
      *index.separators.end++ = *index.line_ends.end++ = static_cast<std::uint32_t>(text.size());
    }
    const std::uint32_t* field = index.separators.begin();
    const std::uint32_t* special = index.specials.begin();
    std::uint32_t start = 0;
    std::ptrdiff_t width = 1;
    for (const std::uint32_t end : std::span(index.line_ends.begin(), index.line_ends.end)) {
      if (end == start || (has_comments && dialect.is_comment(text.substr(start)))) {
        ++field;
      } else {
        // Most rows are as wide as the one before.
        if (width > index.separators.end - field || field[width - 1] != end) {
          width = std::find<const std::uint32_t*>(field, index.separators.end, end) - field + 1;
        }
        const std::uint32_t* first_special = special;
        while (special != index.specials.end && *special < end) ++special;
        on_row(CsvRow{text.data(),
                      start,
                      {field, field + width},
                      {first_special, special},
                      index.has_quotes});
        field += width;
      }
      start = end + 1;
    }
    if (scan.stop == CsvScan::AtEnd) return;
    const std::size_t end = std::min(broken_row_end(text, scan), text.size());
    on_broken(text.substr(scan.rows_end, end - scan.rows_end));
    text.remove_prefix(end);
  }
}

}  // namespace headrace
