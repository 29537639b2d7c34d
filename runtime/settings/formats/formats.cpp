#include "runtime/settings/formats/formats.h"

#include <array>

namespace headrace::formats {

std::span<const Format> all() {
  static constexpr std::array kFormats{
      Format{"csv", csv_reading, csv_writing},
      Format{"json", json_reading, json_writing},
  };
  return kFormats;
}

}  // namespace headrace::formats
