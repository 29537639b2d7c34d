#include "formats/csv/csv.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>

#include "formats/column_names.h"
#include "runtime/settings/formats/formats.h"

namespace headrace::formats {
namespace {

Setting::When when_csv() { return {"type", "csv"}; }

std::optional<char> delimiter(Settings& format, std::string help, std::string fallback) {
  const std::string text = format.text(
      {.key = "delimiter", .help = std::move(help), .fallback = fallback, .when = when_csv()});
  if (text.empty()) return std::nullopt;
  if (text == "tab" || text == "\\t") return '\t';
  if (text.size() > 1 || std::string_view("\r\n\0", 3).contains(text[0])) {
    format.problem("delimiter", "the delimiter is one ASCII character, and no line end",
                   "Write `tab` for a tab.");
  }
  return text[0];
}

std::optional<char> punctuation(Settings& format, const std::string& key, std::string help,
                                std::string fallback) {
  const std::string text = format.text({.key = key,
                                        .help = std::move(help),
                                        .fallback = std::move(fallback),
                                        .when = when_csv(),
                                        .advanced = true});
  if (text.empty() || text == "none") return std::nullopt;
  if (text.size() > 1 || !absl::ascii_ispunct(text[0])) {
    format.problem(key, fmt::format("the {} is one ASCII punctuation mark, or `none`", key),
                   "In YAML, a backslash is '\\' and an apostrophe is \"'\".");
  }
  return text[0];
}

// Whether it is one field as it stands, and ends before the delimiter that follows it.
bool is_one_field(std::string_view text, std::optional<char> delimiter, const CsvDialect& dialect) {
  const auto breaks = [&](char c) { return c == delimiter || c == '\r' || c == '\n'; };
  return std::ranges::none_of(text, breaks) && !dialect.is_quoted(text) &&
         (text.empty() || text.back() != dialect.escape);
}

CsvDialect dialect(Settings& format, std::optional<char> delimiter) {
  CsvDialect dialect;
  dialect.quote = punctuation(format, "quote", "Encloses a value, or `none`.", "\"");
  dialect.escape = punctuation(
      format, "escape", "Makes plain text of a quote, delimiter or line end after it.", "none");
  if (dialect.escape == dialect.quote) dialect.escape.reset();  // A doubled quote, as ever.
  if (delimiter &&
      (!dialect.can_separate(*delimiter) || (dialect.escape && absl::ascii_isalnum(*delimiter)))) {
    format.problem("delimiter",
                   "the delimiter cannot be the quote or the escape, or with an escape a letter "
                   "or digit");
  }
  std::string null = format.text(
      {.key = "null",
       .help =
           "An unquoted field that stands for null. Put it in quotes here: 'NULL', '\\N' or ''.",
       .fallback = "",
       .when = when_csv(),
       .advanced = true,
       .kind = "marker"});
  if (!is_one_field(null, delimiter, dialect)) {
    format.problem("null", "the null marker must read as one field that is not quoted");
  }
  if (format.given("null")) dialect.null = std::move(null);
  return dialect;
}

std::string comment(Settings& format, const CsvDialect& dialect) {
  std::string text = format.text({.key = "comment",
                                  .help = "Lines that start with this, such as '#', are skipped.",
                                  .fallback = "",
                                  .when = when_csv(),
                                  .advanced = true});
  if (text.find_first_of("\r\n") != std::string::npos || dialect.is_quoted(text)) {
    format.problem("comment", "a comment cannot start with the quote, or hold a line end");
  }
  return text;
}

}  // namespace

Reading csv_reading(Settings& format) {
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
  csv.dialect = dialect(format, csv.delimiter);
  csv.dialect.trim_spaces = format.flag(
      {.key = "trim_spaces",
       .help = "Removes the spaces around names and values, but not those within quotes.",
       .fallback = "false",
       .when = when_csv(),
       .advanced = true});
  csv.dialect.comment = comment(format, csv.dialect);
  return {[csv](std::size_t max_record_bytes) mutable {
            csv.max_record_bytes = max_record_bytes;
            return make_csv_reader(csv);
          },
          with_distinct_names(csv.columns)};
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
  csv.dialect = dialect(format, csv.delimiter);
  if (csv.spreadsheet && !csv.dialect.has_standard_syntax()) {
    format.problem("dialect", "a spreadsheet knows no other `quote`, and no `escape`");
  }
  return [csv] { return make_csv_writer(csv); };
}

}  // namespace headrace::formats
