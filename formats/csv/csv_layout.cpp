#include "formats/csv/csv_layout.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <map>

#include "formats/byte_scan.h"
#include "formats/column_names.h"
#include "formats/csv/csv_rows.h"

namespace headrace {
namespace {

constexpr std::string_view kDelimiters = ",;\t|";
constexpr std::size_t kSampleRows = 30;
constexpr std::size_t kMostTitleRows = 8;

bool is_blank(std::string_view cell) { return cell.find_first_not_of(" \t") == std::string::npos; }

struct Row {
  std::vector<std::string> cells;  // None if its quoting is broken.
  std::string_view text;

  std::size_t filled() const { return cells.size() - std::ranges::count_if(cells, is_blank); }
  bool has_number() const {
    return std::ranges::any_of(cells, [](std::string_view cell) {
      const std::size_t first = cell.find_first_not_of(" +-");
      return first != std::string::npos && cell[first] >= '0' && cell[first] <= '9';
    });
  }
};

// The first rows that hold anything.
std::vector<Row> sample_rows(std::string_view head, char delimiter, const CsvDialect& dialect,
                             Ending ending) {
  std::vector<Row> rows;
  CsvIndex index;
  if (ending != Ending::Final) {
    const CsvScan scan = scan_csv(head, delimiter, dialect, nullptr);
    const bool broken = scan.stop == CsvScan::TextAfterQuote;
    head = head.substr(0, broken ? head.find_last_of(kLineEnds) + 1 : scan.rows_end);
  }
  each_csv_row(
      head, delimiter, dialect, index,
      [&](const CsvRow& found) {
        if (rows.size() >= kSampleRows) return;
        if (found.ends.size() > kMaxCsvColumns && rows.empty()) {
          throw FormatError(fmt::format("the header has more than {} columns", kMaxCsvColumns));
        }
        Row row{.text = found.text()};
        for (std::size_t column = 0; column < std::min(found.ends.size(), kMaxCsvColumns);
             ++column) {
          std::string& cell = row.cells.emplace_back(found.raw_field(column));
          cell.resize(dialect.read_field(found.raw_field(column), delimiter, cell.data()) -
                      cell.data());
        }
        if (row.filled() > 0) rows.push_back(std::move(row));
      },
      [&](std::string_view text) {
        if (rows.size() < kSampleRows) rows.push_back({.text = text});
      });
  return rows;
}

bool has_gap(const Row& above, const Row& below) {
  const std::string_view gap(above.text.end(), below.text.begin());
  return gap.size() > 1 && gap != "\r\n";
}

bool is_title(const Row& row, std::size_t table_width) {
  return row.cells.size() * 2 <= table_width || (row.filled() == 1 && !is_blank(row.cells[0]));
}

// How many rows stand above the header. They are taken for a title only on good evidence, since
// otherwise the first record would pass for the header.
std::size_t count_title_rows(const std::vector<Row>& rows) {
  std::map<std::size_t, std::size_t> widths;
  for (const Row& row : rows) widths[row.cells.size()] += row.filled() > 1 ? 1 : 0;
  std::pair<std::size_t, std::size_t> commonest;
  for (const auto& [width, count] : widths) commonest = std::max(commonest, {count, width});
  const auto [count, width] = commonest;

  std::size_t titles = 0;
  while (titles < rows.size() && is_title(rows[titles], width)) ++titles;
  if (count < 2 || titles == 0 || titles > kMostTitleRows || titles + 1 >= rows.size()) return 0;
  const Row& header = rows[titles];
  if (header.cells.size() != width || header.filled() < 2 || header.has_number()) return 0;

  const bool set_apart = has_gap(rows[titles - 1], header);
  const bool reads_as_title = rows[titles - 1].text.contains(' ');
  return set_apart || reads_as_title || width > 2 || rows[titles + 1].has_number() ? titles : 0;
}

// The head, as one delimiter would have it.
struct Reading {
  char delimiter = ',';
  std::vector<Row> rows;
  std::size_t header = 0;

  std::size_t width() const { return rows.empty() ? 0 : rows[header].cells.size(); }
  std::pair<std::ptrdiff_t, std::size_t> score() const {
    if (width() < 2) return {0, 0};
    const auto fits = [&](const Row& row) { return row.cells.size() == width(); };
    return {std::ranges::count_if(rows, fits), width()};
  }
};

Reading best_reading(std::string_view head, Ending ending, std::string_view delimiters,
                     const CsvDialect& dialect, bool find_title) {
  std::optional<Reading> best;
  char rival = 0;
  for (const char delimiter : delimiters) {
    if (best && !head.contains(delimiter)) continue;
    Reading reading{delimiter, sample_rows(head, delimiter, dialect, ending)};
    if (find_title) reading.header = count_title_rows(reading.rows);
    if (!best || reading.score() > best->score()) {
      best = std::move(reading);
      rival = 0;
    } else if (reading.width() > 1 && reading.score() == best->score()) {
      rival = delimiter;
    }
  }
  if (rival != 0 && (best->rows.size() > 1 || ending != Ending::More)) {
    throw FormatError(fmt::format("both {:?} and {:?} could separate the columns; set `delimiter`",
                                  best->delimiter, rival));
  }
  if (rival != 0) best->rows.clear();
  return std::move(*best);
}

// Whether rows that have yet to arrive could show the first one to be a title.
bool may_be_title(const Reading& reading) {
  if (reading.header > 0 || reading.rows[0].filled() > 1) return false;
  const auto splits = [](const Row& row) {
    return row.text.find_first_of(kDelimiters) != std::string_view::npos;
  };
  return reading.rows.size() == 1 || (reading.rows.size() == 2 && splits(reading.rows[1]));
}

// As in "a, b, c". RFC 4180 makes those spaces part of the values, which few users expect.
bool is_spaced(const Row& row) {
  const auto has_space = [](const std::string& cell) { return cell.starts_with(' '); };
  return row.cells.size() > 1 && std::all_of(row.cells.begin() + 1, row.cells.end(), has_space);
}

// Too little to skip it on, but the next row would make a header too.
bool is_doubtful_header(const Reading& reading) {
  if (reading.header + 2 >= reading.rows.size()) return false;
  const Row& header = reading.rows[reading.header];
  const Row& next = reading.rows[reading.header + 1];
  if (header.text.starts_with('#') && next.text.starts_with('#')) return true;
  if (next.has_number() || next.filled() < reading.width()) return false;
  return header.filled() < reading.width() || (reading.width() == 1 && has_gap(header, next));
}

std::string notes_on(const Reading& reading, bool find_title, const CsvDialect& dialect) {
  std::vector<std::string> notes;
  if (reading.header > 0) {
    notes.push_back(fmt::format(
        "{} line(s) above the header were taken for a title; `skip_lines` overrides that",
        reading.header));
  }
  if (find_title && is_doubtful_header(reading)) {
    notes.emplace_back(
        "the row that was taken for the header may be a title; `skip_lines` decides");
  }
  if (!dialect.trim_spaces && !reading.rows.empty() && is_spaced(reading.rows.back())) {
    notes.emplace_back(
        "the space after each delimiter is part of the value; `trim_spaces` removes it");
  }
  return fmt::to_string(fmt::join(notes, "; "));
}

// The length of the first line with its end; `npos` if it has no end yet.
std::size_t line_length(std::string_view text, Ending ending) {
  const std::size_t end = text.find_first_of(kLineEnds);
  if (end == std::string_view::npos) return ending == Ending::Final ? text.size() : end;
  return end + (text.substr(end).starts_with("\r\n") ? 2 : 1);
}

}  // namespace

std::optional<CsvLayout> find_csv_layout(std::string_view head, Ending ending,
                                         const CsvReadOptions& options) {
  CsvLayout layout;
  std::string delimiters(kDelimiters);
  std::erase_if(delimiters, [&](char c) { return !options.dialect.can_separate(c); });
  std::string_view rest = head;
  // Excel's way to name the delimiter.
  if (const std::size_t length = line_length(rest, ending); rest.starts_with("sep=") &&
                                                            rest.find_first_of(kLineEnds) == 5 &&
                                                            options.dialect.can_separate(rest[4])) {
    delimiters = rest[4];
    rest.remove_prefix(length);
  }
  const std::string_view sep_line(head.begin(), rest.begin());
  if (options.delimiter) delimiters = *options.delimiter;
  for (std::size_t left = options.skip_lines.value_or(0); left > 0 && !rest.empty(); --left) {
    const std::size_t length = line_length(rest, ending);
    if (length == std::string_view::npos) return std::nullopt;
    rest.remove_prefix(length);
  }

  const bool has_header = options.columns.empty();
  const bool find_title = has_header && !options.skip_lines;
  const Reading reading = best_reading(rest, ending, delimiters, options.dialect, find_title);
  if (ending != Ending::Final && reading.rows.empty()) return std::nullopt;
  if (ending == Ending::More && find_title && may_be_title(reading)) return std::nullopt;

  layout.delimiter = reading.delimiter;
  layout.columns = options.columns;
  if (has_header && reading.rows.empty()) {
    rest = {};
  } else if (has_header) {
    const Row& header = reading.rows[reading.header];
    if (header.cells.empty()) throw FormatError("the header has a quote that is not closed");
    if (!is_valid_utf8(header.text) || header.text.contains('\0')) {
      throw FormatError("the header " + std::string(kInvalidBytes));
    }
    layout.columns = header.cells;
    rest = {header.text.end(), rest.end()};
    rest.remove_prefix(line_length(rest, Ending::Final));
  }
  layout.note = notes_on(reading, find_title, options.dialect);
  if (options.dialect.trim_spaces) {
    for (std::string& name : layout.columns) name = std::string(without_outer_spaces(name));
  }
  layout.columns = with_distinct_names(std::move(layout.columns));
  layout.header_bytes = head.size() - rest.size();

  // One row is too little to detect a delimiter or title from. A title leaves its line ends, so
  // that `skip_lines` counts the same.
  const char* const title_end =
      reading.header > 0 ? reading.rows[reading.header].text.begin() : sep_line.end();
  layout.preamble = sep_line.empty() ? fmt::format("sep={}\n", layout.delimiter) : sep_line;
  std::copy_if(sep_line.end(), title_end, std::back_inserter(layout.preamble),
               [](char c) { return c == '\r' || c == '\n'; });
  layout.preamble.append(title_end, head.begin() + layout.header_bytes);
  return layout;
}

}  // namespace headrace
