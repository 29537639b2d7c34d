#include "runtime/settings/formats/formats.h"

#include <array>

namespace headrace::formats {

std::span<const Format> all() {
  static constexpr std::array kFormats{
      Format{"csv", csv_reading, csv_writing},
      Format{"json", json_reading, json_writing},
      Format{"xml", xml_reading},
      Format{"apache_log", apache_log_reading},
      Format{"w3c_log", w3c_log_reading},
      Format{"fixed_width", fixed_width_reading, fixed_width_writing},
      Format{"text", text_reading, text_writing},
      Format{"regex", regex_reading},
  };
  return kFormats;
}

}  // namespace headrace::formats
