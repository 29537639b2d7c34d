#include "stages/processors/summaries/order_key.h"

#include <endian.h>

#include <cstring>

#include "record/digits.h"
#include "record/scalar.h"

namespace headrace {
namespace {

// A key's first byte.
enum class Class : char {
  End,
  Boolean,
  Negative,
  Zero,
  Positive,
  Datetime,
  Text,
  Bytes,
  List,
  Map,
  Blank = '\xFF',
};

constexpr std::uint64_t kSignBit = std::uint64_t{1} << 63;

void append(Class first, Buffer& key) { key.append(static_cast<char>(first)); }

void invert_from(std::size_t start, Buffer& key) {
  char* end = key.reserve(0);
  for (char* byte = end - (key.size() - start); byte != end; ++byte)
    *byte = static_cast<char>(~*byte);
}

// The place of the first digit, and then the digits, two to a byte.
void append_number(const Digits& digits, Buffer& key) {
  if (digits.count() == 0) return append(Class::Zero, key);
  const bool is_negative = digits.text().starts_with('-');
  append(is_negative ? Class::Negative : Class::Positive, key);
  const std::size_t start = key.size();
  const std::uint32_t place =
      htobe32(static_cast<std::uint32_t>(digits.count() - digits.scale()) ^ (1U << 31));
  key.append({reinterpret_cast<const char*>(&place), sizeof place});
  char* next = key.reserve(digits.count() / 2 + 2);
  bool is_first = true;
  for (const char digit : digits.significant()) {
    if (digit == '.') continue;
    if (is_first) {
      *next++ = static_cast<char>(1 + 10 * (digit - '0'));
    } else {
      next[-1] = static_cast<char>(next[-1] + digit - '0');
    }
    is_first = !is_first;
  }
  *next++ = 0;
  key.advance_to(next);
  if (is_negative) invert_from(start, key);
}

// A zero byte becomes 0 1, and 0 0 is the end.
void append_bytes(Class first, std::string_view bytes, Buffer& key) {
  append(first, key);
  for (std::size_t zero = 0; (zero = bytes.find('\0')) != std::string_view::npos;) {
    key.append(bytes.substr(0, zero + 1));
    key.append('\1');
    bytes.remove_prefix(zero + 1);
  }
  key.append(bytes);
  key.append({"\0\0", 2});
}

void append_ascending(const Value& value, bool as_text, Buffer& key, Arena& arena) {
  if (is_blank(value)) return append(Class::Blank, key);
  switch (value.type()) {
    case Type::Boolean:
      append(Class::Boolean, key);
      return key.append(value.as_boolean() ? '\1' : '\0');
    case Type::Datetime:
      append(Class::Datetime, key);
      return append_ordered(value.as_microseconds(), key);
    case Type::Bytes:
      return append_bytes(Class::Bytes, value.as_text(), key);
    case Type::List:
    case Type::Map:
      append(value.is_map() ? Class::Map : Class::List, key);
      for (const Value& item : value.items()) append_ascending(item, as_text, key, arena);
      return append(Class::End, key);
    default:
      const std::string_view text = value.is_text() ? value.as_text() : spell(value, arena);
      const std::optional<Digits> digits = as_text ? std::nullopt : Digits::of(text);
      return digits ? append_number(*digits, key) : append_bytes(Class::Text, text, key);
  }
}

}  // namespace

void append_order_key(const Value& value, Ordering ordering, Buffer& key, Arena& arena) {
  const std::size_t start = key.size();
  append_ascending(value, ordering.as_text, key, arena);
  if (ordering.descending && !is_blank(value)) invert_from(start, key);
}

void append_ordered(std::int64_t number, Buffer& key) {
  const std::uint64_t bytes = htobe64(static_cast<std::uint64_t>(number) ^ kSignBit);
  key.append({reinterpret_cast<const char*>(&bytes), sizeof bytes});
}

std::int64_t read_ordered(std::string_view key) {
  std::uint64_t bytes = 0;
  std::memcpy(&bytes, key.data(), sizeof bytes);
  return static_cast<std::int64_t>(be64toh(bytes) ^ kSignBit);
}

}  // namespace headrace
