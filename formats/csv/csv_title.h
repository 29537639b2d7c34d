#pragma once

#include <cstdint>
#include <span>

#include "formats/csv/csv_sample.h"

// Tells a title from a header. A mistake either way turns a record into names or names into a
// record, so what could be both is left to the user.
namespace headrace {

struct HeaderChoice {
  enum Kind : std::uint8_t {
    First,       // The first row is the header.
    Doubtful,    // So it is, though it has something of a title.
    BelowTitle,  // `row` is the header.
    Ambiguous,   // It may as well be the first row as `row`.
  };

  Kind kind = First;
  std::size_t row = 0;
};

HeaderChoice choose_header(std::span<const SampleRow> rows);
// Whether rows that have yet to arrive could show the first one to be a title.
bool may_yet_be_title(std::span<const SampleRow> rows);

}  // namespace headrace
