#include "runtime/cases/notation.h"

#include <absl/strings/escaping.h>
#include <fmt/format.h>

#include <vector>

#include "expr/regex.h"
#include "formats/json/json_text.h"
#include "record/iso8601.h"
#include "record/scalar.h"

namespace headrace::cases {
namespace {

bool is_keyword(std::string_view key) { return key.starts_with('$') && !key.starts_with("$$"); }

[[noreturn]] void refuse_keyword(const Node& entry) {
  throw CaseError(entry.key_offset, fmt::format("'{}' means nothing here", entry.key),
                  "A value is $datetime, $decimal, $double or $bytes, and an expected one also "
                  "$any, $matches, $between or $absent, each alone in its map. For a field of "
                  "that name, double the $.");
}

Value read_typed(const Node& entry, Memory& memory) {
  const std::string_view text = memory.arena.copy(entry.text);
  const auto require = [&](bool holds, std::string_view fault) {
    if (!holds || entry.kind != Node::Scalar)
      throw CaseError(entry.offset, fmt::format("the value of {} {}", entry.key, fault));
  };
  if (entry.key == "$datetime") {
    Timestamp time;
    const std::string_view fault = parse_iso8601(text, time);
    require(fault.empty(), fault);
    return Value::datetime(time.utc());
  }
  if (entry.key == "$decimal") {
    require(parse_number(text).has_value(), "is not a number");
    return Value::decimal(text);
  }
  if (entry.key == "$double") {
    const std::optional<double> number = parse_double(text);
    require(number.has_value(), "is not a number");
    return Value::real(number.value_or(0));
  }
  if (entry.key != "$bytes") refuse_keyword(entry);
  std::string bytes;
  require(absl::Base64Unescape(entry.text, &bytes), "is not base64");
  return Value::bytes(memory.arena.copy(bytes));
}

}  // namespace

const Node* keyword_in(const Node& node) {
  const bool has_one = node.kind == Node::Map && node.items.size() == 1;
  return has_one && is_keyword(node.items[0].key) ? node.items.data() : nullptr;
}

std::string_view field_name(const Node& entry) {
  if (is_keyword(entry.key)) refuse_keyword(entry);
  return std::string_view(entry.key).substr(entry.key.starts_with('$') ? 1 : 0);
}

Value read_value(const Node& node, Memory& memory) {
  if (node.kind == Node::Null) return {};
  if (node.kind == Node::Scalar) {
    const std::string_view text = memory.arena.copy(node.text);
    if (node.quoted) return Value::text(text);
    if (text == "true" || text == "false") return Value::boolean(text == "true");
    return parse_number(text).value_or(Value::text(text));
  }
  if (const Node* keyword = keyword_in(node)) return read_typed(*keyword, memory);
  std::vector<std::string_view> names;
  std::vector<Value> items;
  for (const Node& item : node.items) {
    names.push_back(memory.arena.copy(field_name(item)));
    items.push_back(read_value(item, memory));
  }
  return node.kind == Node::Map ? Value::map(names, items, memory) : Value::list(items, memory);
}

std::string write_value(const Value& value) {
  if (value.is_container()) {
    std::vector<std::string> items;
    for (const Value& item : value.items()) {
      const std::string name =
          value.is_map() ? write_field_name(value.shape()->name(items.size())) + ": " : "";
      items.push_back(name + write_value(item));
    }
    return value.is_map() ? flow_map(items) : flow_list(items);
  }
  if (value.is_null() || value.is_text() || value.type() == Type::Boolean) return to_json(value);
  Arena arena;
  const std::string_view text = spell(value, arena);
  if (parse_number(text).value_or(Value()).type() == value.type()) return std::string(text);
  return fmt::format(R"({{${}: "{}"}})", type_name(value.type()), text);
}

std::string flow_map(const std::vector<std::string>& entries) {
  return fmt::format("{{{}}}", fmt::join(entries, ", "));
}

std::string flow_list(const std::vector<std::string>& items) {
  return fmt::format("[{}]", fmt::join(items, ", "));
}

std::string write_key(std::string_view name) {
  static const Regex plain(R"([\pL_/$]([\pL\pN_/. -]*[\pL\pN_])?)");
  static const Regex null_word("(?i)null");
  return plain.match_whole(name) && !null_word.match_whole(name) ? std::string(name)
                                                                 : to_json(Value::text(name));
}

std::string write_field_name(std::string_view name) {
  return write_key(fmt::format("{}{}", name.starts_with('$') ? "$" : "", name));
}

}  // namespace headrace::cases
