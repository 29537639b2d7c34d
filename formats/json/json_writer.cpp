#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>

#include "formats/byte_scan.h"
#include "formats/json/json.h"
#include "formats/json/json_text.h"
#include "record/scalar.h"

namespace headrace {
namespace {

void append_escape(char byte, Buffer& out) {
  constexpr std::string_view kBytes = "\"\\\n\r\t\b\f";
  constexpr std::string_view kLetters = "\"\\nrtbf";
  char* next = out.reserve(6);
  if (const std::size_t known = kBytes.find(byte); known != std::string_view::npos) {
    *next++ = '\\';
    *next++ = kLetters[known];
  } else {
    next = fmt::format_to(next, "\\u{:04x}", static_cast<int>(byte));
  }
  out.advance_to(next);
}

void append_string(std::string_view text, Buffer& out) {
  out.append('"');
  while (true) {
    const std::size_t plain = find_json_escape(text);
    out.append(text.substr(0, plain));
    if (plain == text.size()) break;
    append_escape(text[plain], out);
    text.remove_prefix(plain + 1);
  }
  out.append('"');
}

char* quote_plain(std::string_view text, char* next) {
  *next++ = '"';
  next = copy_padded(text, next);
  *next++ = '"';
  return next;
}

// Most fields are plain text, an integer or null, and need no more than the one `reserve`.
[[gnu::always_inline]] inline bool append_plain_named(std::string_view name, const Value value,
                                                      char before, Buffer& out) {
  const bool is_plain = value.is_json_plain();
  char* next = out.reserve(name.size() + (is_plain ? value.as_text().size() : 0) + kMaxSpelling);
  *next++ = before;
  next = quote_plain(name, next);
  *next++ = ':';
  if (is_plain) {
    next = quote_plain(value.as_text(), next);
  } else if (value.type() == Type::Integer) {
    next = fmt::format_to(next, FMT_COMPILE("{}"), value.as_integer());
  } else if (value.is_null()) {
    next = std::copy_n("null", 4, next);
  } else {
    out.advance_to(next);
    return append_json(Value(value), out);
  }
  out.advance_to(next);
  return true;
}

bool append_map(const Value& map, Buffer& out) {
  const bool plain_names = map.shape()->plain_names();
  const std::string_view* name = map.shape()->names().data();
  bool finite = true;
  char before = '{';
  for (const Value& value : map.items()) {
    if (plain_names) {
      finite &= append_plain_named(*name, value, before, out);
    } else {
      out.append(before);
      append_string(*name, out);
      out.append(':');
      finite &= append_json(value, out);
    }
    before = ',';
    ++name;
  }
  if (before == '{') out.append('{');
  out.append('}');
  return finite;
}

bool append_list(const Value& list, Buffer& out) {
  bool finite = true;
  out.append('[');
  for (const Value& item : list.items()) {
    if (&item != list.items().data()) out.append(',');
    finite &= append_json(item, out);
  }
  out.append(']');
  return finite;
}

class JsonWriter final : public Writer {
 public:
  std::string_view extension() const override { return "json"; }

  std::string_view write(const Value& root, const Placement& /*placement*/,
                         Buffer& out) const override {
    const std::size_t start = out.size();
    if (!append_json(root, out)) {
      out.truncate(start);
      return kNotFinite;
    }
    out.append('\n');
    return {};
  }
};

}  // namespace

bool append_json(const Value& value, Buffer& out) {
  if (value.is_json_plain()) {
    out.advance_to(quote_plain(value.as_text(), out.reserve(value.as_text().size() + 2)));
  } else if (value.is_text()) {
    append_string(value.as_text(), out);
  } else if (value.is_map()) {
    return append_map(value, out);
  } else if (value.is_list()) {
    return append_list(value, out);
  } else if (value.has_digits()) {
    out.append(value.as_text());
  } else if (value.type() == Type::Datetime) {
    out.append('"');
    out.advance_to(spell_fixed_size(value, out.reserve(kMaxSpelling)));
    out.append('"');
  } else if (value.type() == Type::Bytes) {
    thread_local Arena arena;
    arena.reset();
    append_string(spell(value, arena), out);
  } else if (value.is_null() || !is_finite(value)) {
    out.append("null");
    return value.is_null();
  } else {
    out.advance_to(spell_fixed_size(value, out.reserve(kMaxSpelling)));
  }
  return true;
}

std::string to_json(const Value& value) {
  Buffer out;
  append_json(value, out);
  return std::string(out.view());
}

std::shared_ptr<const Writer> make_json_writer() { return std::make_shared<JsonWriter>(); }

}  // namespace headrace
