#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

// Helpers for text, which is always valid UTF-8.
namespace headrace::text {

constexpr bool is_continuation(char byte) { return (byte & 0xC0) == 0x80; }
constexpr bool needs_json_escape(char byte) {
  return byte == '"' || byte == '\\' || static_cast<unsigned char>(byte) < 0x20;
}

bool is_ascii(std::string_view text);

// Number of characters (code points).
std::size_t length(std::string_view text);
// The first `characters` of `text`, or all of it.
std::string_view prefix(std::string_view text, std::size_t characters);
// Like `prefix`, with an ellipsis where something was cut.
std::string abbreviate(std::string_view text, std::size_t characters);
// `bytes`, with each invalid sequence replaced by U+FFFD.
std::string make_valid(std::string_view bytes);

// Equal for names that differ only in letter case or outer spaces.
std::string fold(std::string_view name);

// "Did you mean 'x'?" for the candidate that `word` may be a slip for, or else nothing.
std::string suggest(std::string_view word, std::span<const std::string> candidates);

}  // namespace headrace::text
