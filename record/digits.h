#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace headrace {

// A number as it is spelled, to tell whether a type would round it. It points into that text.
class Digits {
 public:
  // As SQL spells numbers: spaces around it, a sign, a point and an exponent are all optional.
  static std::optional<Digits> of(std::string_view text);

  std::string_view text() const { return text_; }
  // From the first digit that is not 0 to the last, with any point between them.
  std::string_view significant() const { return significant_; }
  std::int64_t count() const { return count_; }  // Of those, without the point.
  // The digits needed after the point. Negative for a multiple of ten.
  std::int64_t scale() const { return scale_; }
  std::optional<std::int64_t> whole() const;
  // The nearest double, if printing it can give these digits again.
  std::optional<double> as_double() const;
  bool fits_double() const;
  bool fits_float() const;

 private:
  bool is_surely_within(int digits, int exponent) const;
  bool equals(std::string_view text) const;
  template <typename Real>
  bool is_printed_by(Real value) const;

  std::string_view text_;
  std::string_view significant_;
  std::int64_t count_ = 0;
  std::int64_t scale_ = 0;
};

}  // namespace headrace
