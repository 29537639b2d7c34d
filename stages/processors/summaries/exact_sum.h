#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "record/value.h"
#include "runtime/holding/packed.h"

namespace headrace {

// A sum that never rounds or overflows, so that the order of its terms makes no difference. A
// double counts as the decimal that it is written as.
class ExactSum {
 public:
  static constexpr int kMostDigits = 1000;  // Of a term, on either side of the point.

  // That of a sum is the last among its terms'.
  enum class Kind : std::uint8_t { Integer, Decimal, Double };

  // The whole number `units`, or else `digits` followed by `zeros`, with `scale` decimal places.
  struct Term {
    std::int64_t units = 0;
    int scale = 0;
    Kind kind = Kind::Integer;
    bool is_negative = false;
    int zeros = 0;
    std::string_view digits;  // There may be a point among them.
  };
  // Nothing unless it is a number, or text that spells one, within the limit.
  static std::optional<Term> term_of(const Value& value, Arena& arena);

  ExactSum();
  ExactSum(ExactSum&&) noexcept;
  ExactSum& operator=(ExactSum&&) noexcept;
  ~ExactSum();

  void add(const Term& term);
  void pack(Buffer& out) const;
  void add_packed(Unpacker& bytes);

  Value total(Arena& arena) const;
  Value mean(std::uint64_t count, Arena& arena) const;

 private:
  struct Large;

  void rescale(int scale);
  Large& move_to_large();
  std::string units() const;

  // The sum is that of both, with `scale_` decimal places.
  __int128 small_ = 0;
  std::unique_ptr<Large> large_;
  int scale_ = 0;
  Kind kind_ = Kind::Integer;
};

}  // namespace headrace
