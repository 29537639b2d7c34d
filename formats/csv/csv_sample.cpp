#include "formats/csv/csv_sample.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "formats/csv/csv_rows.h"

namespace headrace {
namespace {

bool is_filled(std::string_view cell) { return !without_outer_spaces(cell).empty(); }

// Gaps mean nothing where each row has one, as when lines end in CR CR LF.
void mark_gaps(std::vector<SampleRow>& rows, const CsvDialect& dialect) {
  std::size_t gaps = 0;
  for (auto [above, below] : rows | std::views::pairwise) {
    const std::string_view between(above.text.end(), below.text.begin());
    const bool has_comment = !dialect.comment.empty() && between.contains(dialect.comment);
    below.after_gap = between.size() > 1 && between != "\r\n" && !has_comment;
    gaps += below.after_gap ? 1 : 0;
  }
  if (gaps + 1 < rows.size()) return;
  for (SampleRow& row : rows) row.after_gap = false;
}

}  // namespace

std::size_t SampleRow::filled() const { return std::ranges::count_if(cells, is_filled); }

std::size_t SampleRow::extent() const {
  return cells.rend() - std::find_if(cells.rbegin(), cells.rend(), is_filled);
}

bool SampleRow::is_spaced() const {
  const auto has_space = [](const std::string& cell) { return cell.starts_with(' '); };
  return extent() > 1 && std::all_of(&cells[1], cells.data() + extent(), has_space);
}

std::vector<SampleRow> sample_rows(std::string_view head, char delimiter, const CsvDialect& dialect,
                                   Ending ending) {
  std::vector<SampleRow> rows;
  CsvIndex index;
  if (ending != Ending::Final) {
    const CsvScan scan = scan_csv(head, delimiter, dialect, nullptr);
    const bool broken = scan.stop == CsvScan::TextAfterQuote;
    head = head.substr(0, broken ? head.find_last_of(kLineEnds) + 1 : scan.rows_end);
  }
  each_csv_row(
      head, delimiter, dialect, index,
      [&](const CsvRow& found) {
        if (rows.size() >= kCsvSampleRows) return;
        if (found.ends.size() > kMaxCsvColumns && rows.empty()) {
          throw FormatError(fmt::format("the header has more than {} columns", kMaxCsvColumns));
        }
        SampleRow row{.cells = found.cells(delimiter, dialect, kMaxCsvColumns),
                      .text = found.text()};
        if (row.filled() > 0) rows.push_back(std::move(row));
      },
      [&](std::string_view text) {
        if (rows.size() < kCsvSampleRows) rows.push_back({.text = text});
      });
  mark_gaps(rows, dialect);
  return rows;
}

}  // namespace headrace
