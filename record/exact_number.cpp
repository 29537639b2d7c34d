#include "record/exact_number.h"

#include <fmt/format.h>
#include <gmpxx.h>

#include <algorithm>
#include <array>

#include "record/digits.h"
#include "record/scalar.h"

namespace headrace {
namespace {

constexpr int kDigitsOfAnInteger = 18;

constexpr auto kPowersOfTen = [] {
  std::array<std::int64_t, kDigitsOfAnInteger + 1> powers{1};
  for (std::size_t at = 1; at < powers.size(); ++at) powers[at] = 10 * powers[at - 1];
  return powers;
}();

mpz_class power_of_ten(int exponent) {
  mpz_class power;
  mpz_ui_pow_ui(power.get_mpz_t(), 10, exponent);
  return power;
}

mpz_class units_of(const ExactNumber::Term& term) {
  if (term.digits.empty()) return term.units;
  std::string digits(term.digits);
  std::erase(digits, '.');
  return mpz_class(digits, 10) * power_of_ten(term.zeros) * (term.is_negative ? -1 : 1);
}

// As they are written, with the zeros at the end.
std::int64_t places_in(std::string_view text) {
  const std::size_t point = text.find('.');
  const bool is_plain = point != std::string_view::npos && text.find_first_of("eE") == text.npos;
  return is_plain ? std::ssize(text) - point - 1 : 0;
}

// The nearest double, or where there is none, the exact decimal.
Value real_or_decimal(std::string_view digits) {
  const std::optional<double> real = parse_double(digits);
  return real && std::isfinite(*real) ? Value::real(*real) : Value::decimal(digits);
}

std::string_view with_point(std::string units, std::size_t scale, Arena& arena) {
  if (scale == 0) return arena.copy(units);
  const std::size_t sign = units.starts_with('-') ? 1 : 0;
  if (units.size() - sign <= scale) units.insert(sign, scale + 1 + sign - units.size(), '0');
  return arena.copy(units.insert(units.size() - scale, "."));
}

}  // namespace

struct ExactNumber::Large {
  mpz_class units;
};

ExactNumber::ExactNumber() = default;
ExactNumber::ExactNumber(ExactNumber&&) noexcept = default;
ExactNumber& ExactNumber::operator=(ExactNumber&&) noexcept = default;
ExactNumber::~ExactNumber() = default;

bool ExactNumber::read(const Value& value, Term& term, Arena& arena) {
  const Type type = value.type();
  if (type == Type::Integer || type == Type::Text) {
    const auto whole = type == Type::Text ? parse_integer(value.as_text()) : value.as_integer();
    term = {.units = whole.value_or(0)};
    if (whole) return true;
  } else if (type != Type::Double && type != Type::Decimal) {
    return false;
  }
  const std::optional<Digits> digits = Digits::of(spell(value, arena));
  if (!digits) return false;
  const std::int64_t scale = std::max(digits->scale(), places_in(digits->text()));
  if (scale > kMostDigits || digits->count() - digits->scale() > kMostDigits) return false;

  term = {.scale = static_cast<int>(scale),
          .kind = type == Type::Double                 ? Kind::Double
                  : type == Type::Decimal || scale > 0 ? Kind::Decimal
                                                       : Kind::Integer,
          .is_negative = digits->text().starts_with('-'),
          .zeros = static_cast<int>(scale - digits->scale()),
          .digits = digits->significant()};
  if (digits->count() + term.zeros > kDigitsOfAnInteger) return true;
  for (const char digit : std::exchange(term.digits, {})) {
    if (digit != '.') term.units = 10 * term.units + (digit - '0');
  }
  term.units *= (term.is_negative ? -1 : 1) * kPowersOfTen[term.zeros];
  return true;
}

void ExactNumber::add_scaled(const Term& term) {
  if (term.scale > scale_) rescale(term.scale);
  const int shift = scale_ - term.scale;
  if (__int128 sum = 0;
      term.digits.empty() && shift <= kDigitsOfAnInteger &&
      !__builtin_add_overflow(small_, __int128{term.units} * kPowersOfTen[shift], &sum)) {
    small_ = sum;
    return;
  }
  move_to_large().units += units_of(term) * power_of_ten(shift);
}

void ExactNumber::multiply(const Term& term) {
  kind_ = std::max(kind_, term.kind);
  scale_ += term.scale;
  if (__int128 product = 0;
      !large_ && term.digits.empty() && !__builtin_mul_overflow(small_, term.units, &product)) {
    small_ = product;
  } else {
    move_to_large().units *= units_of(term);
  }
}

void ExactNumber::rescale(int scale) {
  const int shift = scale - std::exchange(scale_, scale);
  if (__int128 scaled = 0; !large_ && shift <= kDigitsOfAnInteger &&
                           !__builtin_mul_overflow(small_, kPowersOfTen[shift], &scaled)) {
    small_ = scaled;
  } else {
    move_to_large().units *= power_of_ten(shift);
  }
}

ExactNumber::Large& ExactNumber::move_to_large() {
  if (!large_) large_ = std::make_unique<Large>();
  if (small_ != 0) large_->units += mpz_class(fmt::to_string(std::exchange(small_, 0)));
  return *large_;
}

std::string ExactNumber::units() const {
  const std::string small = fmt::to_string(small_);
  return large_ ? mpz_class(large_->units + mpz_class(small)).get_str() : small;
}

ExactNumber::Term ExactNumber::as_term(std::string& text) const {
  text = units();
  return {.scale = scale_, .kind = kind_, .digits = text};
}

Value ExactNumber::value(Arena& arena) const {
  const std::string_view digits = with_point(units(), scale_, arena);
  if (kind_ == Kind::Double) return real_or_decimal(digits);
  const auto whole = kind_ == Kind::Integer ? parse_integer(digits) : std::nullopt;
  return whole ? Value::integer(*whole) : Value::decimal(digits);
}

Value ExactNumber::divided_by(std::uint64_t count, Arena& arena) const {
  // Enough for a double's 17 digits, even after dividing 1 by the largest count.
  constexpr int kMorePlaces = 48;
  const mpz_class quotient = mpz_class(units()) * power_of_ten(kMorePlaces) / count;
  return real_or_decimal(with_point(quotient.get_str(), scale_ + kMorePlaces, arena));
}

}  // namespace headrace
