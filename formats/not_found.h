#pragma once

#include <string_view>

namespace headrace {

// What a search in text gives if it finds nothing.
constexpr std::size_t kNone = std::string_view::npos;

}  // namespace headrace
