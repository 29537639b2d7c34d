#pragma once

#include <string_view>

#include "record/arena.h"

namespace headrace::lines {

// Undoes the backslash escapes of Apache and nginx. A run of `\xhh` stays as it is written unless
// it spells UTF-8 with no control characters.
std::string_view unescape(std::string_view text, Arena& arena);

}  // namespace headrace::lines
