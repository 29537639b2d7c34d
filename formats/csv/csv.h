#pragma once

#include <memory>
#include <optional>

#include "formats/csv/csv_dialect.h"
#include "formats/reader.h"
#include "formats/writer.h"

namespace headrace {

struct CsvReadOptions {
  std::optional<char> delimiter;          // Detected if not given,
  std::optional<std::size_t> skip_lines;  // and so are the lines above the header.
  Columns columns;                        // If given, the source has no header.
  bool keep_empty_rows = false;
  bool allow_short_rows = false;
  std::size_t max_record_bytes = Reader::kDefaultMaxRecordBytes;
  CsvDialect dialect;
};

struct CsvWriteOptions {
  char delimiter = ',';
  bool header = true;
  // A byte-order mark, CRLF, and an apostrophe before text that would be taken for a formula.
  bool spreadsheet = false;
  CsvDialect dialect;  // For a spreadsheet, only `null` may be set.
};

constexpr std::size_t kMaxCsvColumns = 100'000;

std::shared_ptr<Reader> make_csv_reader(CsvReadOptions options);
std::shared_ptr<const Writer> make_csv_writer(CsvWriteOptions options);

}  // namespace headrace
