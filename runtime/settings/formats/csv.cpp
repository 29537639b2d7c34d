#include "formats/csv/csv.h"

#include "runtime/settings/formats/formats.h"

namespace headrace::formats {
namespace {

Setting::When when_csv() { return {"type", "csv"}; }

std::optional<char> delimiter(Settings& format, std::string help, std::string fallback) {
  const std::string text = format.text(
      {.key = "delimiter", .help = std::move(help), .fallback = fallback, .when = when_csv()});
  if (text.empty()) return std::nullopt;
  if (text == "tab" || text == "\\t") return '\t';
  if (text.size() > 1 || std::string_view("\"\r\n\0", 4).find(text[0]) != std::string_view::npos) {
    format.problem("delimiter", "the delimiter is one ASCII character, and no quote or line end",
                   "Write `tab` for a tab.");
  }
  return text[0];
}

}  // namespace

MakeReader csv_reading(Settings& format) {
  CsvReadOptions csv;
  csv.delimiter = delimiter(
      format, "Separates the columns. If not given: comma, semicolon, tab or pipe, by file.", "");
  csv.columns = format.texts({.key = "columns",
                              .help = "Names the columns of files that have no header.",
                              .fallback = "",
                              .when = when_csv()});
  const std::int64_t skip_lines =
      format.integer({.key = "skip_lines",
                      .help = "Lines above the header. If not given, a title is detected.",
                      .fallback = "",
                      .when = when_csv(),
                      .advanced = true});
  if (format.given("skip_lines")) csv.skip_lines = skip_lines;
  csv.keep_empty_rows = format.flag({.key = "keep_empty_rows",
                                     .help = "Makes a record of a row whose fields are all empty.",
                                     .fallback = "false",
                                     .when = when_csv(),
                                     .advanced = true});
  csv.allow_short_rows =
      format.flag({.key = "allow_short_rows",
                   .help = "Accepts a row that lacks its last fields; they are then absent.",
                   .fallback = "false",
                   .when = when_csv(),
                   .advanced = true});
  csv.trim_spaces =
      format.flag({.key = "trim_spaces",
                   .help = "Removes the spaces around names, and values that are not quoted.",
                   .fallback = "false",
                   .when = when_csv(),
                   .advanced = true});
  return [csv](std::size_t max_record_bytes) mutable {
    csv.max_record_bytes = max_record_bytes;
    return make_csv_reader(csv);
  };
}

MakeWriter csv_writing(Settings& format) {
  CsvWriteOptions csv;
  csv.delimiter = delimiter(format, "Separates the columns.", ",").value_or(',');
  csv.header = format.flag({.key = "header",
                            .help = "Starts each file with the column names.",
                            .fallback = "true",
                            .when = when_csv()});
  csv.spreadsheet = format.choice<bool>(
      {.key = "dialect",
       .help = "`plain` carries values unchanged, for programs. `spreadsheet` adds a byte-order "
               "mark and CRLF, and keeps text that looks like a formula as text.",
       .fallback = "plain",
       .choices = {"plain", "spreadsheet"},
       .when = when_csv()});
  return [csv] { return make_csv_writer(csv); };
}

}  // namespace headrace::formats
