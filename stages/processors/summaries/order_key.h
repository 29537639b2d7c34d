#pragma once

#include "expr/expression.h"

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

// The same for an order that the user asked for. It fails for text that would be put in a wrong
// one, such as 1,200.50 or 31/01/2024.
void append_sort_key(const FieldPath& path, const Value& value, Ordering ordering, Buffer& key,
                     Evaluation& evaluation);

// Whether an ascending key is that of a number, or of other text.
bool is_number_key(std::string_view key);
bool is_text_key(std::string_view key);

constexpr std::size_t kOrderedIntegerBytes = 8;
void append_ordered(std::int64_t number, Buffer& key);
// From the start of `key`.
std::int64_t read_ordered(std::string_view key);

}  // namespace headrace
