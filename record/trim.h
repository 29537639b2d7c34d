#pragma once

#include <absl/strings/ascii.h>

#include <string_view>

namespace headrace::text {

// Without ASCII white space at either end. Abseil's own takes and gives another `string_view`.
inline std::string_view trimmed(std::string_view text) {
  while (!text.empty() && absl::ascii_isspace(text.front())) text.remove_prefix(1);
  while (!text.empty() && absl::ascii_isspace(text.back())) text.remove_suffix(1);
  return text;
}

}  // namespace headrace::text
