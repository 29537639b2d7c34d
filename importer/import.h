#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace headrace {

struct Imported {
  static constexpr std::size_t kMaxExportBytes = 64'000'000;

  std::string yaml;
  // What was not carried over, and what keeps the pipeline from loading. Each is one line.
  std::vector<std::string> losses;
  // What was carried over with a difference, or had no effect to begin with.
  std::vector<std::string> notes;
};

// Translates a Data Collector export. Throws `std::invalid_argument` for what is no export.
Imported import_export(std::string_view json);

}  // namespace headrace
