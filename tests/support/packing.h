#pragma once

#include <string>
#include <string_view>

// Made by other programs than ours.
namespace headrace::test {

// What the shell `command` prints, given `input`. Throws if it fails.
std::string filtered(const std::string& command, std::string_view input);

inline std::string gzipped(std::string_view text) { return filtered("gzip", text); }
inline std::string encoded(std::string_view text, const std::string& charset) {
  return filtered("iconv -f UTF-8 -t " + charset, text);
}

}  // namespace headrace::test
