#pragma once

#include <string_view>

namespace headrace::expr {

// Without characters up to U+0020 at either end.
inline std::string_view trim(std::string_view text) {
  const auto is_blank = [](char byte) { return static_cast<unsigned char>(byte) <= ' '; };
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

}  // namespace headrace::expr
