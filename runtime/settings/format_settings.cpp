#include "runtime/settings/format_settings.h"

#include "formats/bytes/transcoder.h"
#include "formats/csv/csv.h"
#include "formats/json/json.h"

namespace headrace {
namespace {

enum class Format : std::uint8_t { Csv, Json };

Setting::When when_csv() { return {"type", "csv"}; }

Format format_type(Settings& format) {
  return format.choice<Format>({.key = "type", .help = "The format.", .choices = {"csv", "json"}});
}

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

std::string charset(Settings& format) {
  std::string name = format.text({.key = "charset",
                                  .help = "The encoding of input with no byte-order mark, such as "
                                          "windows-1252. If not given: UTF-8.",
                                  .fallback = ""});
  if (std::string fault = name.empty() ? "" : Transcoder::fault_in(name); !fault.empty()) {
    format.problem("charset", std::move(fault),
                   "Common ones are windows-1252, ISO-8859-1 and UTF-16LE.");
  }
  return name;
}

std::shared_ptr<const Reader> read_reader(Settings& format) {
  const Format type = format_type(format);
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
  JsonReadOptions json;
  json.split_arrays = format.flag({.key = "split_arrays",
                                   .help = "Makes a record of each element of a top-level array.",
                                   .fallback = "true",
                                   .when = {"type", "json"},
                                   .advanced = true});
  csv.max_record_bytes = json.max_record_bytes =
      format.size({.key = "max_record_bytes",
                   .help = "A longer record is an error.",
                   .fallback = std::to_string(Reader::kDefaultMaxRecordBytes / 1'000'000) + " MB",
                   .min = 64,
                   .max = 64'000'000,
                   .advanced = true});
  auto reader = type == Format::Csv ? make_csv_reader(std::move(csv)) : make_json_reader(json);
  reader->charset = charset(format);
  return reader;
}

std::shared_ptr<const Writer> read_writer(Settings& format) {
  const Format type = format_type(format);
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
  return type == Format::Csv ? make_csv_writer(csv) : make_json_writer();
}

}  // namespace

std::shared_ptr<const Reader> reader_setting(Settings& settings) {
  std::shared_ptr<const Reader> reader;
  settings.group({.key = "format", .help = "How the input is read."},
                 [&](Settings& format) { reader = read_reader(format); });
  return reader;
}

std::shared_ptr<const Writer> writer_setting(Settings& settings) {
  std::shared_ptr<const Writer> writer;
  settings.group({.key = "format", .help = "How records are written.", .fallback = "json"},
                 [&](Settings& format) { writer = read_writer(format); });
  return writer;
}

Compression compression_setting(Settings& settings) {
  return settings.choice<Compression>({.key = "compression",
                                       .help = "Compresses the output.",
                                       .fallback = "none",
                                       .choices = {"none", "gzip", "zstd"}});
}

}  // namespace headrace
