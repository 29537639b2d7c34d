#include "record/text.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>
#include <unicode/unistr.h>

#include <algorithm>
#include <cstring>
#include <numeric>
#include <vector>

namespace headrace::text {
namespace {

// Edits that turn `a` into `b`; swapping two neighbours is one edit.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> older(b.size() + 1);
  std::vector<std::size_t> above(b.size() + 1);
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    older.swap(above);
    above.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + (a[i - 1] != b[j - 1])});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        row[j] = std::min(row[j], older[j - 2] + 1);
      }
    }
  }
  return row.back();
}

}  // namespace

bool is_ascii(std::string_view text) {
  std::uint64_t seen = 0;
  for (; text.size() >= sizeof seen; text.remove_prefix(sizeof seen)) {
    std::uint64_t word = 0;
    std::memcpy(&word, text.data(), sizeof word);
    seen |= word;
  }
  for (const char byte : text) seen |= static_cast<unsigned char>(byte);
  return (seen & 0x8080'8080'8080'8080) == 0;
}

std::size_t length(std::string_view text) {
  return text.size() - static_cast<std::size_t>(std::ranges::count_if(text, is_continuation));
}

std::string_view prefix(std::string_view text, std::size_t characters) {
  if (characters >= text.size()) return text;
  std::size_t end = 0;
  for (; end < text.size(); ++end) {
    if (!is_continuation(text[end]) && characters-- == 0) break;
  }
  return text.substr(0, end);
}

std::string abbreviate(std::string_view text, std::size_t characters) {
  std::string result(prefix(text, characters));
  if (result.size() < text.size()) result += "…";
  return result;
}

std::string make_valid(std::string_view bytes) {
  if (is_ascii(bytes)) return std::string(bytes);
  std::string result;
  icu::UnicodeString::fromUTF8(bytes).toUTF8String(result);
  return result;
}

std::string fold(std::string_view name) {
  if (is_ascii(name)) return absl::AsciiStrToLower(absl::StripAsciiWhitespace(std::string(name)));
  std::string result;
  // Spreadsheets pad with no-break spaces too, which `trim` keeps.
  icu::UnicodeString::fromUTF8(name)
      .findAndReplace(u"\u00A0", u" ")
      .trim()
      .foldCase()
      .toUTF8String(result);
  return result;
}

std::string suggest(std::string_view word, std::span<const std::string> candidates) {
  const std::string folded = fold(prefix(word, 100));
  std::size_t nearest = std::clamp<std::size_t>(folded.size() / 3, 1, 3) + 1;
  std::string hint;
  for (const std::string& candidate : candidates) {
    const std::size_t distance = edit_distance(folded, fold(prefix(candidate, 100)));
    if (distance < nearest) {
      nearest = distance;
      hint = fmt::format("Did you mean '{}'?", candidate);
    }
  }
  return hint;
}

}  // namespace headrace::text
