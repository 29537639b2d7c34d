#pragma once

#include "formats/writer.h"

namespace headrace {

// A blank name becomes "column_N", and a repeat gets its number, as in "card#2".
Columns with_distinct_names(Columns names);

}  // namespace headrace
