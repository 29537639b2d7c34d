#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace headrace::database {

// Takes from `rest` an opening mark and all up to `closing`, which stands for itself if doubled.
// Nothing if it is not closed.
inline std::optional<std::string> take_quoted(std::string_view& rest, char closing) {
  std::string text;
  for (std::size_t at = 1; at < rest.size(); ++at) {
    if (rest[at] == closing) {
      ++at;
      if (!rest.substr(at).starts_with(closing)) {
        rest.remove_prefix(at);
        return text;
      }
    }
    text += rest[at];
  }
  return std::nullopt;
}

}  // namespace headrace::database
