#include "formats/lines/apache_escapes.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <charconv>

#include "formats/byte_scan.h"

namespace headrace::lines {
namespace {

constexpr std::string_view kLetters = "\"\\bnrtv";
constexpr std::string_view kBytes = "\"\\\b\n\r\t\v";
constexpr std::size_t kHexLength = 4;

bool starts_with_hex(std::string_view text) {
  return text.size() >= kHexLength && text.starts_with("\\x") && absl::ascii_isxdigit(text[2]) &&
         absl::ascii_isxdigit(text[3]);
}

// Moves a run of hex escapes from `text` to `out`, and returns the new end of that.
char* take_hex_run(std::string_view& text, char* out) {
  const char* const start = text.data();
  char* next = out;
  for (; starts_with_hex(text); text.remove_prefix(kHexLength)) {
    unsigned byte = 0;
    std::from_chars(text.data() + 2, text.data() + kHexLength, byte, 16);
    *next++ = static_cast<char>(byte);
  }
  const bool is_text = is_valid_utf8({out, next}) && std::none_of(out, next, absl::ascii_iscntrl);
  return is_text ? next : std::copy(start, text.data(), out);
}

}  // namespace

std::string_view unescape(std::string_view text, Arena& arena) {
  if (!text.contains('\\')) return text;
  char* const copy = arena.allocate<char>(text.size());
  char* next = copy;
  while (!text.empty()) {
    const std::size_t letter =
        text.size() > 1 && text[0] == '\\' ? kLetters.find(text[1]) : std::string_view::npos;
    if (letter != std::string_view::npos) {
      *next++ = kBytes[letter];
      text.remove_prefix(2);
    } else if (starts_with_hex(text)) {
      next = take_hex_run(text, next);
    } else {
      *next++ = text[0];
      text.remove_prefix(1);
    }
  }
  return {copy, next};
}

}  // namespace headrace::lines
