#include "expr/compare.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <tuple>

#include "expr/coerce.h"

namespace headrace::expr {
namespace {

// A number without an exponent, less its leading and trailing zeros.
struct Digits {
  bool negative = false;
  std::string_view whole;
  std::string_view fraction;

  auto magnitude() const { return std::tuple(whole.size(), whole, fraction); }
};

// `number` is known to be numeric.
std::optional<Digits> split_digits(std::string_view number) {
  if (number.find_first_of("eE") != std::string_view::npos) return std::nullopt;
  const bool minus = number.starts_with('-');
  number.remove_prefix(std::min(number.find_first_not_of("+-0"), number.size()));
  const std::string_view whole = number.substr(0, number.find('.'));
  std::string_view fraction = number.substr(std::min(whole.size() + 1, number.size()));
  fraction = fraction.substr(0, fraction.find_last_not_of('0') + 1);
  return Digits{minus && !(whole.empty() && fraction.empty()), whole, fraction};
}

std::partial_ordering compare_numbers(Evaluation& evaluation, Value a, Value b) {
  if (a.type() == Type::Integer && b.type() == Type::Integer) {
    return a.as_integer() <=> b.as_integer();
  }
  const double left = to_double(evaluation, a);
  const std::partial_ordering rounded = left <=> to_double(evaluation, b);
  if (rounded != 0 || a.type() == Type::Double || b.type() == Type::Double || evaluation.failed()) {
    return rounded;
  }
  // Rounding keeps order, so only a tie can be wrong. The digits settle it.
  const std::optional<Digits> x = split_digits(to_text(evaluation, a));
  const std::optional<Digits> y = split_digits(to_text(evaluation, b));
  if (!x || !y) return rounded;
  if (x->negative != y->negative) return y->negative <=> x->negative;
  return x->negative ? y->magnitude() <=> x->magnitude() : x->magnitude() <=> y->magnitude();
}

}  // namespace

bool are_equal(Evaluation& evaluation, Value a, Value b) {
  if (a.is_null() || b.is_null()) return a.is_null() && b.is_null();
  if (is_number(a) || is_number(b)) return compare_numbers(evaluation, a, b) == 0;
  if (a.type() == Type::Boolean || b.type() == Type::Boolean) {
    const bool left = to_boolean(evaluation, a);
    return left == to_boolean(evaluation, b);
  }
  if (a.is_text() || b.is_text()) return to_text(evaluation, a) == to_text(evaluation, b);
  return a == b;
}

bool are_same(Evaluation& evaluation, Value a, Value b) {
  return is_number(a) && is_number(b) ? are_equal(evaluation, a, b) : a == b;
}

std::partial_ordering compare(Evaluation& evaluation, Value a, Value b) {
  if (a.is_null() || b.is_null()) {
    return a.type() == b.type() ? std::partial_ordering::equivalent
                                : std::partial_ordering::unordered;
  }
  if (is_number(a) || is_number(b)) return compare_numbers(evaluation, a, b);
  if (a.is_text() || b.is_text()) return to_text(evaluation, a) <=> to_text(evaluation, b);
  if (a.type() == b.type()) {
    if (a.type() == Type::Datetime) return a.as_microseconds() <=> b.as_microseconds();
    if (a.type() == Type::Boolean) return a.as_boolean() <=> b.as_boolean();
  }
  evaluation.fail(fmt::format("{} and {} cannot be put in order", describe(evaluation, a),
                              describe(evaluation, b)));
  return std::partial_ordering::unordered;
}

}  // namespace headrace::expr
