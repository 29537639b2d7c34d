#pragma once

#include "record/buffer.h"
#include "record/value.h"

// Values as bytes that compare as the values do. No such key is the start of another.
namespace headrace {

// Null, or empty text, which is how most files spell null.
inline bool is_blank(const Value& value) {
  return value.is_null() || (value.is_text() && value.as_text().empty());
}

struct Ordering {
  bool descending = false;
  bool as_text = false;  // Numeric text is not taken for a number.
};

// Booleans, then numbers by their exact value, datetimes, text by code point, bytes, lists and
// maps. Blanks come last in either direction.
void append_order_key(const Value& value, Ordering ordering, Buffer& key, Arena& arena);

constexpr std::size_t kOrderedIntegerBytes = 8;
void append_ordered(std::int64_t number, Buffer& key);
// From the start of `key`.
std::int64_t read_ordered(std::string_view key);

}  // namespace headrace
