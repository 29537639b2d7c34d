#include "stages/processors/type_converter/number_format.h"

#include <algorithm>
#include <array>
#include <span>

#include "record/text.h"

namespace headrace::conversion {
namespace {

constexpr std::size_t kGroupDigits = 3;

// Spreadsheets write these where people type a space or an apostrophe, and they look the same.
std::vector<std::string> with_lookalikes(const std::string& separator) {
  const std::array<std::vector<std::string>, 2> groups{
      {{" ", "\u00A0", "\u202F", "\u2009"}, {"'", "\u2019"}}};
  for (const std::vector<std::string>& group : groups) {
    if (std::ranges::contains(group, separator)) return group;
  }
  return separator.empty() ? std::vector<std::string>() : std::vector{separator};
}

bool take_any(std::span<const std::string> starts, std::string_view& text) {
  for (const std::string& start : starts) {
    if (!text.starts_with(start)) continue;
    text.remove_prefix(start.size());
    return true;
  }
  return false;
}

std::string_view take_digits(std::string_view& text) {
  const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
  text.remove_prefix(digits.size());
  return digits;
}

// Moves a sign from `text` to `out`, where a plus is not needed.
char* move_sign(std::string_view& text, char* out) {
  if (text.starts_with('-')) *out++ = '-';
  if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
  return out;
}

}  // namespace

NumberFormat::NumberFormat(Settings& settings) {
  const std::string decimal =
      settings.text({.key = "decimal_separator",
                     .help = "A point or a comma.",
                     .fallback = ".",
                     .when = {"to", "integer or double or decimal or text"}});
  const std::string thousands =
      settings.text({.key = "thousands_separator",
                     .help = "May stand between groups of three digits. If not given, nothing may.",
                     .fallback = "",
                     .when = {"to", "integer or double or decimal"}});
  thousands_ = with_lookalikes(thousands);
  if (decimal == ",") decimal_ = ',';
  if (!settings.sound()) return;
  if (settings.given("decimal_separator") && decimal != "." && decimal != ",")
    settings.problem("decimal_separator", R"(the decimal separator is "." or ",")");
  if (text::length(thousands) > 1 || thousands.find_first_of("0123456789+-eE") == 0) {
    settings.problem("thousands_separator",
                     "the thousands separator is one character, and no part of a number");
  } else if (thousands == decimal && !decimal.empty()) {
    settings.problem("thousands_separator", "the two separators are the same",
                     "Set `decimal_separator` to the other one.");
  }
}

std::optional<std::string_view> NumberFormat::rewrite(std::string_view text, Arena& arena) const {
  char* const start = arena.allocate<char>(text.size());
  char* out = move_sign(text, start);
  const std::string_view first = take_digits(text);
  if (first.empty() && !text.starts_with(decimal_)) return std::nullopt;
  out = std::ranges::copy(first, out).out;
  while (take_any(thousands_, text)) {
    const std::string_view group = take_digits(text);
    if (group.size() != kGroupDigits || first.size() > kGroupDigits || first.starts_with('0'))
      return std::nullopt;
    out = std::ranges::copy(group, out).out;
  }
  if (decimal_ != '.' && text.contains('.')) return std::nullopt;
  return std::string_view(start, std::ranges::replace_copy(text, out, decimal_, '.').out);
}

std::string_view NumberFormat::from_plain(std::string_view plain, Arena& arena) const {
  if (decimal_ == '.') return plain;
  char* const start = arena.allocate<char>(plain.size());
  return {start, std::ranges::replace_copy(plain, start, '.', decimal_).out};
}

std::string_view as_json_number(std::string_view plain, Arena& arena) {
  char* const start = arena.allocate<char>(plain.size() + 1);
  char* out = move_sign(plain, start);
  std::string_view whole = take_digits(plain);
  whole.remove_prefix(std::min(whole.find_first_not_of('0'), whole.size()));
  out = std::ranges::copy(whole.empty() ? "0" : whole, out).out;
  if (plain.starts_with('.') && plain.find_first_of("0123456789") != 1) plain.remove_prefix(1);
  return {start, std::ranges::copy(plain, out).out};
}

}  // namespace headrace::conversion
