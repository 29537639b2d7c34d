#include "stages/processors/summaries/order_key.h"

#include <absl/strings/ascii.h>
#include <endian.h>
#include <fmt/format.h>

#include <cstring>

#include "expr/regex.h"
#include "record/digits.h"
#include "record/scalar.h"
#include "runtime/stage/name_order.h"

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
      for (const std::uint32_t slot : slots_by_name(value))
        append_ascending(value.items()[slot], as_text, key, arena);
      return append(Class::End, key);
    default:
      const std::string_view text = value.is_text() ? value.as_text() : spell(value, arena);
      const std::optional<Digits> digits = as_text ? std::nullopt : Digits::of(text);
      return digits ? append_number(*digits, key) : append_bytes(Class::Text, text, key);
  }
}

// "number" or "date" for text that spells one as some country does; else nothing.
std::string_view local_spelling_of(std::string_view text) {
  static const Regex number(
      R"( *[-+]?(?:[$€£] ?)?-?(?:[0-9]{1,3}(?:[,.' \x{A0}\x{202F}][0-9]{3})+|[0-9]+))"
      R"((?:[.,][0-9]+)?(?: ?[%€£])? *)");
  static const Regex date(R"([0-9]{1,2}[-./][0-9]{1,2}[-./](?:19|20)[0-9]{2}(?:[ T,].*)?)");
  constexpr std::size_t kLongest = 40;
  if (text.size() > kLongest || absl::ascii_isalpha(text.front())) return {};
  if (date.match_whole(text)) return "date";
  // With only points or spaces, it is as likely an address or a telephone number.
  const bool has_mark = text.find_first_not_of("0123456789. +-") != std::string_view::npos;
  return has_mark && number.match_whole(text) ? "number" : "";
}

}  // namespace

void append_sort_key(const FieldPath& path, const Value& value, Ordering ordering, Buffer& key,
                     Evaluation& evaluation) {
  const std::size_t start = key.size();
  append_order_key(value, ordering, key, evaluation.batch.memory.arena);
  const char first = key.view()[start];
  if (ordering.as_text || static_cast<Class>(ordering.descending ? ~first : first) != Class::Text)
    return;
  if (const std::string_view kind = local_spelling_of(value.as_text()); !kind.empty()) {
    evaluation.fail(fmt::format(
        "{} is '{}', a {} that would compare as text; convert it with a `type_converter`, or set "
        "`as_text: true`",
        path.text(), value.as_text(), kind));
  }
}

void append_order_key(const Value& value, Ordering ordering, Buffer& key, Arena& arena) {
  const std::size_t start = key.size();
  append_ascending(value, ordering.as_text, key, arena);
  if (ordering.descending && !is_blank(value)) invert_from(start, key);
}

bool is_number_key(std::string_view key) {
  const auto first = static_cast<Class>(key.front());
  return first >= Class::Negative && first <= Class::Positive;
}

bool is_text_key(std::string_view key) { return static_cast<Class>(key.front()) == Class::Text; }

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
