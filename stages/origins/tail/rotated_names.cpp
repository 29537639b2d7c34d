#include "stages/origins/tail/rotated_names.h"

#include <absl/strings/ascii.h>

#include <algorithm>

namespace headrace::source {
namespace {

constexpr std::array<std::string_view, 12> kCompressedEndings{
    ".gz", ".zst", ".bz2", ".xz", ".lzma", ".lz", ".lz4", ".lzo", ".br", ".Z", ".zip", ".7z"};
constexpr std::array<std::string_view, 5> kBackupWords{".bak", ".backup", ".orig", ".save", "~"};
constexpr std::array<std::string_view, 3> kAgeWords{".old", ".prev", ".previous"};

// Such as ".1" or "-2027-01-04T10".
bool is_number_mark(std::string_view mark) {
  return mark.size() > 1 && absl::ascii_ispunct(mark[0]) && absl::ascii_isdigit(mark[1]) &&
         mark.find_first_not_of("0123456789._-:T") == std::string_view::npos;
}

// Such as ".bak", ".1.bak" or ".old.1".
bool is_word_mark(std::string_view mark) {
  const auto is_number_or_none = [](std::string_view part) {
    return part.empty() || is_number_mark(part);
  };
  const auto is_around = [&](std::string_view word) {
    const std::size_t at = mark.find(word);
    return at != std::string_view::npos && is_number_or_none(mark.substr(0, at)) &&
           is_number_or_none(mark.substr(at + word.size()));
  };
  return std::ranges::any_of(kBackupWords, is_around) || std::ranges::any_of(kAgeWords, is_around);
}

}  // namespace

std::string_view uncompressed_name(std::string_view name) {
  for (const std::string_view ending : kCompressedEndings) {
    if (name.ends_with(ending)) return name.substr(0, name.size() - ending.size());
  }
  return name;
}

bool has_compressed_name(std::string_view name) { return uncompressed_name(name) != name; }

bool has_rotation_suffix(std::string_view name, std::string_view live) {
  const std::string_view plain = uncompressed_name(name);
  if (name == live || !plain.starts_with(live)) return false;
  const std::string_view suffix = plain.substr(live.size());
  return suffix.empty() || is_number_mark(suffix) || is_word_mark(suffix);
}

bool has_rotation_infix(std::string_view name, std::string_view live) {
  const std::size_t dot = live.rfind('.');
  name = uncompressed_name(name);
  return dot != std::string_view::npos && name.size() > live.size() &&
         name.starts_with(live.substr(0, dot)) && name.ends_with(live.substr(dot)) &&
         is_number_mark(name.substr(dot, name.size() - live.size()));
}

bool has_related_name(std::string_view name, std::string_view live) {
  // Beside `mail`, `mail.err` is another log, and may start with the same line.
  const std::size_t dot = live.rfind('.');
  if (dot == std::string_view::npos || !name.starts_with(live.substr(0, dot))) return false;
  if (name.starts_with(live)) return true;
  std::string_view mark = uncompressed_name(name.substr(dot));
  if (mark.ends_with(live.substr(dot))) mark.remove_suffix(live.size() - dot);
  return is_word_mark(mark);
}

bool has_backup_name(std::string_view name) {
  name.remove_prefix(name.rfind('/') + 1);
  return std::ranges::any_of(kBackupWords,
                             [&](std::string_view word) { return name.contains(word); });
}

bool is_numbered_between(std::string_view name, std::string_view first, std::string_view last) {
  const auto is_alike = [](char a, char b) {
    return a == b || (absl::ascii_isdigit(a) && absl::ascii_isdigit(b));
  };
  name = uncompressed_name(name);
  return first < name && name < last && std::ranges::equal(name, first, is_alike) &&
         std::ranges::equal(name, last, is_alike);
}

}  // namespace headrace::source
