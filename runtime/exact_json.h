#pragma once

#include <string>
#include <string_view>

#include "runtime/json.h"

// `Json` holds a number in 64 bits, so it would make 51.3 of a record's 51.30, and round a long
// one. Such a part of an answer is kept as its text, in a binary value, which JSON never has.
namespace headrace {

// `text` must be JSON.
Json verbatim(std::string_view text);
// For an object or an array. Each number that `dump` would spell otherwise becomes verbatim.
Json parse_exact(const std::string& text);
std::string dump_exact(const Json& json);

}  // namespace headrace
