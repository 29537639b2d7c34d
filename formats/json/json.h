#pragma once

#include <memory>

#include "formats/reader.h"
#include "formats/writer.h"

namespace headrace {

struct JsonReadOptions {
  // Whether a top-level array is a list of records, rather than one record.
  bool split_arrays = true;
  std::size_t max_record_bytes = Reader::kDefaultMaxRecordBytes;
};

std::shared_ptr<Reader> make_json_reader(JsonReadOptions options);
// One value a line.
std::shared_ptr<const Writer> make_json_writer();

}  // namespace headrace
