#pragma once

#include <memory>

#include "formats/reader.h"

namespace headrace {

// For the fields of a stream of records. One without a header is too little to detect a delimiter
// from, so CSV with `columns` is then split at commas unless it has a `delimiter`. Any other reader
// is returned as it is.
std::shared_ptr<const Reader> with_one_delimiter(std::shared_ptr<const Reader> reader);

}  // namespace headrace
