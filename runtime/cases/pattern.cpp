#include "runtime/cases/pattern.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <set>

#include "expr/regex.h"
#include "record/field_path.h"

namespace headrace::cases {
namespace {

using Test = std::function<bool(const Value&)>;

bool is_number(const Value& value) {
  return value.type() == Type::Integer || value.type() == Type::Double ||
         value.type() == Type::Decimal;
}

// Wide enough for any integer, and any datetime's microseconds.
long double magnitude(const Value& value) {
  if (value.type() == Type::Double || value.type() == Type::Decimal) return value.as_double();
  return static_cast<long double>(value.as_integer());
}

bool are_comparable(const Value& a, const Value& b) {
  return is_number(a) ? is_number(b) : a.type() == Type::Datetime && b.type() == Type::Datetime;
}

Test of_type(const Node& entry) {
  if (entry.text == "value") return [](const Value& /*value*/) { return true; };
  std::vector<std::string_view> names;
  for (int index = 0; index <= static_cast<int>(Type::Map); ++index) {
    const auto type = static_cast<Type>(index);
    if (type == Type::Null) continue;
    if (names.emplace_back(type_name(type)) == entry.text)
      return [type](const Value& value) { return value.type() == type; };
  }
  throw CaseError(entry.offset, "$any takes `value`, or a type",
                  fmt::format("The types are {}.", fmt::join(names, ", ")));
}

Test matching(const Node& entry) {
  if (entry.kind != Node::Scalar)
    throw CaseError(entry.offset, "$matches takes a regular expression", "Put it in quotes.");
  try {
    return [regex = Regex(entry.text)](const Value& value) {
      return value.is_text() && regex.match_whole(value.as_text());
    };
  } catch (const SyntaxError& error) {
    throw CaseError(entry.offset, error.what(), error.hint);
  }
}

Test between(const Node& entry, Memory& memory) {
  const Value ends = read_value(entry, memory);
  if (!ends.is_list() || ends.items().size() != 2 ||
      !are_comparable(ends.items()[0], ends.items()[1]))
    throw CaseError(entry.offset, "$between takes a list of two numbers, or of two datetimes");
  return [low = ends.items()[0], high = ends.items()[1]](const Value& value) {
    return are_comparable(low, value) && magnitude(low) <= magnitude(value) &&
           magnitude(value) <= magnitude(high);
  };
}

}  // namespace

Pattern::Pattern(const Node& node, Memory& memory) {
  const Node* keyword = keyword_in(node);
  if (keyword != nullptr && read_matcher(*keyword, memory)) {
    text_ = fmt::format("{{{}: {}}}", keyword->key, write_value(read_value(*keyword, memory)));
  } else if (keyword != nullptr || node.kind == Node::Null || node.kind == Node::Scalar) {
    const Value wanted = read_value(node, memory);
    accepts_ = [wanted](const Value& value) { return value == wanted; };
    text_ = write_value(wanted);
  } else {
    kind_ = node.kind == Node::Map ? Kind::Map : Kind::List;
    for (const Node& item : node.items) {
      names_.emplace_back(field_name(item));
      items_.emplace_back(item, memory);
    }
  }
}

bool Pattern::read_matcher(const Node& entry, Memory& memory) {
  if (entry.key == "$any") accepts_ = of_type(entry);
  if (entry.key == "$matches") accepts_ = matching(entry);
  if (entry.key == "$between") accepts_ = between(entry, memory);
  if (entry.key != "$absent") return accepts_ != nullptr;
  if (entry.text != "true")
    throw CaseError(entry.offset, "$absent takes `true`", "For any value, write {$any: value}.");
  kind_ = Kind::Absent;
  return true;
}

std::string Pattern::text() const {
  if (kind_ != Kind::List && kind_ != Kind::Map) return text_;
  std::vector<std::string> items;
  items.reserve(items_.size());
  for (const Pattern& item : items_) {
    items.push_back((kind_ == Kind::Map ? write_field_name(names_[items.size()]) + ": " : "") +
                    item.text());
  }
  return kind_ == Kind::Map ? flow_map(items) : flow_list(items);
}

std::vector<Mismatch> Pattern::compare(const Value& value, Match match) const {
  std::vector<Mismatch> found;
  compare_at("", &value, match, found);
  return found;
}

void Pattern::compare_at(const std::string& path, const Value* value, Match match,
                         std::vector<Mismatch>& found) const {
  if (value == nullptr) {
    if (kind_ != Kind::Absent) found.push_back({path, text(), kNothing});
  } else if (kind_ == Kind::Map && value->is_map()) {
    compare_fields(path, *value, match, found);
  } else if (kind_ == Kind::List && value->is_list() && value->items().size() == items_.size()) {
    for (std::size_t index = 0; index < items_.size(); ++index) {
      items_[index].compare_at(fmt::format("{}[{}]", path, index), &value->items()[index], match,
                               found);
    }
  } else if (kind_ != Kind::Leaf || !accepts_(*value)) {
    found.push_back({path, kind_ == Kind::Absent ? kNothing : text(), write_value(*value)});
  }
}

void Pattern::compare_fields(const std::string& path, const Value& map, Match match,
                             std::vector<Mismatch>& found) const {
  std::vector<std::string_view> expected_order;
  for (std::size_t index = 0; index < items_.size(); ++index) {
    const std::string_view name = names_[index];
    items_[index].compare_at(path + path_step(name), map.field(name), match, found);
    if (map.field(name) != nullptr) expected_order.push_back(name);
  }
  if (match == Match::Partial) return;
  const std::set<std::string_view> named(names_.begin(), names_.end());
  std::vector<std::string_view> order;
  for (const std::string_view name : map.shape()->names()) {
    if (named.contains(name)) {
      order.push_back(name);
    } else {
      found.push_back({path + path_step(name), kNothing, write_value(*map.field(name))});
    }
  }
  if (match == Match::Ordered && order != expected_order) {
    found.push_back({path, fmt::format("the order {}", fmt::join(expected_order, ", ")),
                     fmt::format("the order {}", fmt::join(order, ", "))});
  }
}

}  // namespace headrace::cases
