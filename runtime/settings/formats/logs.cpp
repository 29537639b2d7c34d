#include "formats/lines/line_formats.h"
#include "runtime/settings/formats/formats.h"

namespace headrace::formats {

Reading apache_log_reading(Settings& /*format*/) {
  return {make_apache_log_reader, apache_log_names()};
}

Reading w3c_log_reading(Settings& format) {
  const Columns columns =
      format.texts({.key = "columns",
                    .help = "Names the fields of lines that no `#Fields` line precedes.",
                    .fallback = "",
                    .when = {"type", "w3c_log"}});
  return {[columns](std::size_t max_record_bytes) {
    return make_w3c_log_reader(columns, max_record_bytes);
  }};
}

}  // namespace headrace::formats
