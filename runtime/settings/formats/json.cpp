#include "formats/json/json.h"

#include "runtime/settings/formats/formats.h"

namespace headrace::formats {

Reading json_reading(Settings& format) {
  const bool split_arrays =
      format.flag({.key = "split_arrays",
                   .help = "Makes a record of each element of a top-level array.",
                   .fallback = "true",
                   .when = {"type", "json"},
                   .advanced = true});
  return {[=](std::size_t max_record_bytes) {
    return make_json_reader({.split_arrays = split_arrays, .max_record_bytes = max_record_bytes});
  }};
}

MakeWriter json_writing(Settings& /*format*/) { return make_json_writer; }

}  // namespace headrace::formats
