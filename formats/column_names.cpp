#include "formats/column_names.h"

#include <absl/container/flat_hash_map.h>
#include <fmt/format.h>

namespace headrace {

Columns with_distinct_names(Columns names) {
  absl::flat_hash_map<std::string, int> uses;
  for (std::size_t column = 0; column < names.size(); ++column) {
    if (names[column].find_first_not_of(" \t") == std::string::npos)
      names[column] = fmt::format("column_{}", column + 1);
    uses.emplace(names[column], 0);
  }
  for (std::string& name : names) {
    const std::string base = name;
    if (++uses[base] == 1) continue;
    name = fmt::format("{}{}{}", base, kRepeatMark, uses[base]);
    while (!uses.emplace(name, 1).second) {
      name = fmt::format("{}{}{}", base, kRepeatMark, ++uses[base]);
    }
  }
  return names;
}

}  // namespace headrace
