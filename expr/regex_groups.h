#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace headrace {

struct NamedGroup {
  std::string name;
  std::size_t number = 0;
};

// Those of a valid pattern, from left to right.
std::vector<NamedGroup> named_groups(std::string_view pattern);

// With `(?P<name>` for each `(?<name>`, which older releases of RE2 do not know.
std::string with_re2_group_names(std::string_view pattern);

}  // namespace headrace
