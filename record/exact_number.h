#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <string>

#include "record/value.h"

namespace headrace {

// A number that never rounds or overflows, so that the order of a sum's terms makes no difference.
// It starts as 0. A double counts as the decimal that it is written as.
class ExactNumber {
 public:
  static constexpr int kMostDigits = 1000;  // Of a term, on either side of the point.

  // That of a result is the last among its terms'.
  enum class Kind : std::uint8_t { Integer, Decimal, Double };

  // The whole number `units`, or else `digits` followed by `zeros`, with `scale` decimal places.
  struct Term {
    std::int64_t units = 0;
    int scale = 0;
    Kind kind = Kind::Integer;
    bool is_negative = false;
    int zeros = 0;
    std::string_view digits;  // There may be a sign, and a point among them.
  };
  // False unless it is a number, or text that spells one, within the limit.
  static bool read(const Value& value, Term& term, Arena& arena);

  ExactNumber();
  ExactNumber(ExactNumber&&) noexcept;
  ExactNumber& operator=(ExactNumber&&) noexcept;
  ~ExactNumber();

  void add(const Term& term) {
    kind_ = std::max(kind_, term.kind);
    __int128 sum = 0;
    if (term.scale != scale_ || !term.digits.empty() ||
        __builtin_add_overflow(small_, term.units, &sum))
      return add_scaled(term);
    small_ = sum;
  }
  void multiply(const Term& term);
  // As one term, whose digits are in `text`.
  Term as_term(std::string& text) const;

  Value value(Arena& arena) const;
  // The nearest double to the quotient.
  Value divided_by(std::uint64_t count, Arena& arena) const;

 private:
  struct Large;

  void add_scaled(const Term& term);
  void rescale(int scale);
  Large& move_to_large();
  std::string units() const;

  // It is the sum of both, with `scale_` decimal places.
  __int128 small_ = 0;
  std::unique_ptr<Large> large_;
  int scale_ = 0;
  Kind kind_ = Kind::Integer;
};

}  // namespace headrace
