#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "formats/csv/csv.h"

namespace headrace {

constexpr std::string_view kCsvDelimiters = ",;\t|";  // Those that are detected.
constexpr std::size_t kCsvSampleRows = 30;

struct SampleRow {
  std::vector<std::string> cells;  // None if its quoting is broken.
  std::string_view text;
  bool after_gap = false;  // A blank line or an empty row stands above it.

  std::size_t filled() const;
  // The number of cells up to the last one that is filled.
  std::size_t extent() const;
  bool fits(std::size_t width) const { return extent() <= width && width <= cells.size(); }
  // As in "a, b, c". RFC 4180 makes those spaces part of the values, which few users expect.
  bool is_spaced() const;
};

// The first rows of `head` that hold anything. Throws `FormatError`.
std::vector<SampleRow> sample_rows(std::string_view head, char delimiter, const CsvDialect& dialect,
                                   Ending ending);

}  // namespace headrace
