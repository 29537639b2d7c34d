#pragma once

#include <cstddef>
#include <string_view>

// Vectorised searches, on the best instruction set that this processor has.
namespace headrace {

std::size_t count_byte(std::string_view text, char byte);
// The first byte that a JSON string cannot hold as it is, or the size of `text`.
std::size_t find_json_escape(std::string_view text);
bool is_valid_utf8(std::string_view bytes);

}  // namespace headrace
