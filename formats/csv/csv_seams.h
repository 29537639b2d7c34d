#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "formats/csv/csv_layout.h"
#include "formats/csv/csv_rows.h"

namespace headrace {

// Finds where files were joined, as by `cat`: a byte-order mark, or the header once more. It looks
// at one row alone, so the cuts change nothing.
class CsvSeams {
 public:
  enum class Seam : std::uint8_t {
    None,
    SameHeader,
    OtherHeader,  // The same names, in another order or letter case.
  };

  CsvSeams(const CsvLayout& layout, CsvDialect dialect);

  // By its first byte and its length, which rules out nearly every row. `text` is not empty.
  bool may_be_at(std::string_view text) const {
    return (by_first_[static_cast<std::uint8_t>(text[0])] & by_length_[text.size() % kSlots]) != 0;
  }
  // Also takes a byte-order mark off the row.
  Seam look_at(CsvRow& row) const;

 private:
  static constexpr std::size_t kSlots = 256;
  enum Sign : std::uint8_t { OfHeader = 1, OfMark = 2 };

  Seam compare_names(const CsvRow& row) const;

  char delimiter_;
  CsvDialect dialect_;
  std::string text_;
  Columns names_;
  std::array<std::uint8_t, kSlots> by_first_{};
  std::array<std::uint8_t, kSlots> by_length_{};
};

}  // namespace headrace
