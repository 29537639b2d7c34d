#include "record/digits.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <limits>
#include <ranges>
#include <string>

#include "record/scalar.h"
#include "record/trim.h"

namespace headrace {
namespace {

constexpr std::int64_t kLargestExponent = 1'000'000;
constexpr std::int64_t kMostDigitsOfADouble = 767;
constexpr std::int64_t kMostDigitsOfAnInteger = 19;

auto without_point(std::string_view digits) {
  return std::views::filter(digits, [](char c) { return c != '.'; });
}

}  // namespace

std::optional<Digits> Digits::of(std::string_view text) {
  text = text::trimmed(text);
  constexpr std::size_t kNone = std::string_view::npos;
  std::size_t point = kNone;
  std::size_t first = kNone;
  std::size_t last = kNone;
  bool has_digit = false;
  std::size_t at = text.starts_with('-') || text.starts_with('+') ? 1 : 0;
  for (; at < text.size(); ++at) {
    if (text[at] == '.' && point == kNone) {
      point = at;
      continue;
    }
    if (text[at] < '0' || text[at] > '9') break;
    has_digit = true;
    if (text[at] != '0') first = std::min(first, last = at);
  }
  std::optional<std::int64_t> exponent = 0;
  if (at < text.size())
    exponent = (text[at] | ' ') == 'e' ? parse_integer(text.substr(at + 1)) : std::nullopt;
  if (!has_digit || !exponent) return std::nullopt;

  Digits digits;
  digits.text_ = text;
  if (first == kNone) return digits;
  point = std::min(point, at);
  digits.significant_ = text.substr(first, last + 1 - first);
  digits.count_ = std::ssize(digits.significant_) - (first < point && point < last ? 1 : 0);
  digits.scale_ = static_cast<std::int64_t>(last - point) + (last < point ? 1 : 0) -
                  std::clamp(*exponent, -kLargestExponent, kLargestExponent);
  return digits;
}

std::optional<std::int64_t> Digits::whole() const {
  if (const auto plain = parse_integer(text_)) return plain;
  if (scale_ > 0 || count_ - scale_ > kMostDigitsOfAnInteger) return std::nullopt;
  std::string spelled = text_.starts_with('-') ? "-0" : "0";
  for (const char digit : without_point(significant_)) spelled += digit;
  return parse_integer(spelled.append(-scale_, '0'));
}

bool Digits::is_surely_within(int digits, int exponent) const {
  return count_ <= digits && std::abs(scale_) + digits < exponent;
}

bool Digits::equals(std::string_view text) const {
  const std::optional<Digits> other = of(text);
  return other && other->scale_ == scale_ &&
         std::ranges::equal(without_point(significant_), without_point(other->significant_));
}

// Programs print a double either as briefly as they can, or to a fixed number of digits.
template <typename Real>
bool Digits::is_printed_by(Real value) const {
  return count_ <= kMostDigitsOfADouble &&
         (equals(fmt::format("{}", value)) || equals(fmt::format("{:.{}e}", value, count_ - 1)));
}

std::optional<double> Digits::as_double() const {
  return fits_double() ? parse_double(text_) : std::nullopt;
}

bool Digits::fits_double() const {
  using Limits = std::numeric_limits<double>;
  return is_surely_within(Limits::digits10, Limits::max_exponent10) ||
         is_printed_by(parse_double(text_).value_or(0));
}

bool Digits::fits_float() const {
  using Limits = std::numeric_limits<float>;
  if (is_surely_within(Limits::digits10, Limits::max_exponent10)) return true;
  const double value = parse_double(text_).value_or(0);
  return std::abs(value) <= Limits::max() && is_printed_by(static_cast<float>(value));
}

}  // namespace headrace
