#include "runtime/cases/disguise.h"

#include <absl/strings/ascii.h>

#include <vector>

#include "record/calendar.h"
#include "record/scalar.h"
#include "record/text.h"

namespace headrace::cases {

Value Disguise::apply(const Value& real, const Value& shown) {
  if (!real.is_container()) return real == shown ? real.copy_into(memory_) : made_up(real);
  std::vector<Value> items;
  items.reserve(real.items().size());
  for (const Value& item : real.items()) items.push_back(apply(item, shown.items()[items.size()]));
  return real.is_map() ? Value::map(shown.shape()->names(), items, memory_)
                       : Value::list(items, memory_);
}

Value Disguise::made_up(const Value& real) {
  constexpr std::int64_t kYear2000 = 946'684'800 * kMicrosecondsPerSecond;
  const std::string_view text = spell(real, memory_.arena);
  switch (real.type()) {
    case Type::Boolean:
      return Value::boolean(false);
    case Type::Datetime:
      return Value::datetime(kYear2000);
    case Type::Bytes:
      return Value::bytes(scrambled(std::string(real.as_text().size(), '0'), false));
    case Type::Text:
      return Value::text(scrambled(text, false));
    case Type::Decimal:
      return Value::decimal(scrambled(text, true));
    case Type::Integer:
      return Value::integer(parse_integer(scrambled(text, true)).value_or(1));
    default:
      return Value::real(is_finite(real) ? parse_double(scrambled(text, true)).value_or(1) : 1.0);
  }
}

std::string_view Disguise::scrambled(std::string_view text, bool is_number) {
  const auto [known, is_new] = known_.try_emplace((is_number ? "#" : "'") + std::string(text));
  if (!is_new) return known->second;
  const auto any_of = [&](char first, char last) {
    return static_cast<char>(std::uniform_int_distribution<int>(first, last)(random_));
  };
  std::string made;
  bool in_exponent = false;
  for (const char byte : text) {
    in_exponent |= is_number && absl::ascii_isalpha(byte);
    if (in_exponent || (absl::ascii_isascii(byte) && !absl::ascii_isalnum(byte))) {
      made += byte;
    } else if (absl::ascii_isdigit(byte)) {
      made += any_of('1', '8');  // So a number neither starts with 0 nor outgrows its type.
    } else if (!text::is_continuation(byte)) {
      made += absl::ascii_isupper(byte) ? any_of('A', 'Z') : any_of('a', 'z');
    }
  }
  return known->second = memory_.arena.copy(made);
}

}  // namespace headrace::cases
