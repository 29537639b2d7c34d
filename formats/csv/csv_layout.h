#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "formats/csv/csv.h"

namespace headrace {

// What the head of a CSV source says about the rest.
struct CsvLayout {
  char delimiter = ',';
  Columns columns;  // Distinct, and none empty.
  // The header as it stands in the source, if that has one.
  std::string header_text;
  Columns header_cells;
  bool ends_rows_with_delimiter = false;  // Unlike the header.
  std::size_t header_bytes = 0;
  std::string preamble;  // Gives this layout to any one row that follows it.
  std::string note;
};

// Nothing when more of the head is needed. Throws `FormatError`.
std::optional<CsvLayout> find_csv_layout(std::string_view head, Ending ending,
                                         const CsvReadOptions& options);

}  // namespace headrace
