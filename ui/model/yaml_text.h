#pragma once

#include <optional>
#include <string>

#include "runtime/json.h"

namespace headrace::ui {

// Nothing unless `source` is one YAML map, or is empty.
std::optional<Json> parse_tree(const std::string& source);

std::string in_one_line(const Json& value);

// `source`, with the least change that makes it hold `wanted`. Comments, order and spelling stay,
// except within a value that has to be written anew.
std::string rewrite(const std::string& source, const Json& wanted);

}  // namespace headrace::ui
