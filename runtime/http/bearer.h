#pragma once

#include <cstddef>
#include <string_view>

namespace headrace::http {

constexpr std::size_t kShortestToken = 16;

// For the value of an Authorization header. How long it takes tells nothing but the token's length.
bool bears(std::string_view authorization, std::string_view token);

}  // namespace headrace::http
