#include "formats/csv/csv_layout.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "formats/byte_scan.h"
#include "formats/column_names.h"
#include "formats/csv/csv_rows.h"
#include "formats/csv/csv_title.h"

namespace headrace {
namespace {

// The head, as one delimiter would have it.
struct Reading {
  char delimiter = ',';
  std::vector<SampleRow> rows;
  HeaderChoice header;

  std::size_t width() const { return rows.empty() ? 0 : rows[header.row].cells.size(); }
  std::pair<std::ptrdiff_t, std::size_t> score() const {
    if (width() < 2) return {0, 0};
    const auto fitting =
        std::ranges::count_if(rows, [&](const SampleRow& row) { return row.fits(width()); });
    // Decimal commas look like a table below something that may be a title.
    if (header.kind == HeaderChoice::Ambiguous) return {fitting / 2, 0};
    return {fitting, width()};
  }
};

Reading best_reading(std::string_view head, Ending ending, std::string_view delimiters,
                     const CsvDialect& dialect, bool find_title) {
  std::optional<Reading> best;
  char rival = 0;
  for (const char delimiter : delimiters) {
    if (best && !head.contains(delimiter)) continue;
    Reading reading{delimiter, sample_rows(head, delimiter, dialect, ending)};
    if (find_title) reading.header = choose_header(reading.rows);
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

// Whether to wait for more rows, which may yet tell the title from the header.
bool is_undecided(const Reading& reading) {
  if (reading.header.kind == HeaderChoice::Ambiguous) return reading.rows.size() < kCsvSampleRows;
  return reading.header.row == 0 && may_yet_be_title(reading.rows);
}

// `rest` is where `skip_lines` would start to count.
[[noreturn]] void refuse_to_guess_header(const Reading& reading, std::string_view rest) {
  const std::string_view above(rest.begin(), reading.rows[reading.header.row].text.begin());
  const std::size_t lines = count_byte(above, above.contains('\n') ? '\n' : '\r');
  throw FormatError(
      fmt::format("the first row may be the header, or a title; set `skip_lines: 0` if it is the "
                  "header, or `skip_lines: {0}` if that comes after {0} line(s)",
                  lines));
}

// One row is no evidence: in "Doe, John," a stray delimiter has shifted the values.
bool end_in_empty_surplus(std::span<const SampleRow> rows, std::size_t width) {
  const auto has_one = [&](const SampleRow& row) {
    return row.fits(width) && row.cells.size() > width;
  };
  const auto count = std::ranges::count_if(rows, has_one);
  return count >= 2 && 2 * count > std::ssize(rows);
}

std::string notes_on(const Reading& reading, const CsvDialect& dialect) {
  std::vector<std::string> notes;
  if (reading.header.row > 0) {
    notes.push_back(fmt::format(
        "{} line(s) above the header were taken for a title; `skip_lines` overrides that",
        reading.header.row));
  }
  if (reading.header.kind == HeaderChoice::Doubtful) {
    notes.emplace_back(
        "the row that was taken for the header may be a title; `skip_lines` decides");
  }
  if (!dialect.trim_spaces && !reading.rows.empty() && reading.rows.back().is_spaced()) {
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
  std::string delimiters(kCsvDelimiters);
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
  if (ending == Ending::More && find_title && is_undecided(reading)) return std::nullopt;
  if (reading.header.kind == HeaderChoice::Ambiguous) refuse_to_guess_header(reading, rest);

  layout.delimiter = reading.delimiter;
  layout.columns = options.columns;
  if (has_header && reading.rows.empty()) {
    rest = {};
  } else if (has_header) {
    const SampleRow& header = reading.rows[reading.header.row];
    if (header.cells.empty()) throw FormatError("the header has a quote that is not closed");
    if (!is_valid_utf8(header.text) || header.text.contains('\0')) {
      throw FormatError("the header " + std::string(kInvalidBytes));
    }
    layout.columns = layout.header_cells = header.cells;
    layout.header_text = header.text;
    rest = {header.text.end(), rest.end()};
    rest.remove_prefix(line_length(rest, Ending::Final));
  }
  layout.ends_rows_with_delimiter = end_in_empty_surplus(
      std::span(reading.rows)
          .subspan(has_header && !reading.rows.empty() ? reading.header.row + 1 : 0),
      layout.columns.size());
  layout.note = notes_on(reading, options.dialect);
  if (options.dialect.trim_spaces) {
    for (std::string& name : layout.columns) name = std::string(without_outer_spaces(name));
  }
  layout.columns = with_distinct_names(std::move(layout.columns));
  layout.header_bytes = head.size() - rest.size();

  // One row is too little to detect a delimiter or title from. A title leaves its line ends, so
  // that `skip_lines` counts the same.
  const char* const title_end =
      reading.header.row > 0 ? reading.rows[reading.header.row].text.begin() : sep_line.end();
  layout.preamble = sep_line.empty() ? fmt::format("sep={}\n", layout.delimiter) : sep_line;
  std::copy_if(sep_line.end(), title_end, std::back_inserter(layout.preamble),
               [](char c) { return c == '\r' || c == '\n'; });
  layout.preamble.append(title_end, head.begin() + layout.header_bytes);
  return layout;
}

}  // namespace headrace
