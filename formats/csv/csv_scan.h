#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "formats/csv/csv_dialect.h"

// Finds the structure of CSV text, 64 bytes at a time. A quote opens a field only as its first
// byte. CR and LF each end a line, so CRLF leaves a blank one.
namespace headrace {

class Positions {
 public:
  void reset(std::size_t most);

  std::uint32_t* begin() const { return items_.get(); }
  std::uint32_t* end = nullptr;

 private:
  std::unique_ptr<std::uint32_t[]> items_;
  std::size_t capacity_ = 0;
};

struct CsvIndex {
  Positions separators;  // Delimiters and line ends, outside quotes.
  Positions line_ends;
  Positions specials;  // Bytes within a value that a CSV or JSON writer would have to escape.
  bool has_quotes = false;

  void reset(std::size_t text_bytes);
};

struct CsvScan {
  enum Stop : std::uint8_t { AtEnd, InsideQuotes, TextAfterQuote };

  Stop stop = AtEnd;
  std::size_t rows_end = 0;     // After the last line end before the stop.
  std::size_t field_start = 0;  // Of the field in which the scan stopped.
};

// `index` may be null. It has room for one more separator and line end.
CsvScan scan_csv(std::string_view text, char delimiter, CsvIndex* index);
// Unless the syntax is the standard one, it notes only separators and line ends.
CsvScan scan_csv(std::string_view text, char delimiter, const CsvDialect& dialect, CsvIndex* index);

}  // namespace headrace
