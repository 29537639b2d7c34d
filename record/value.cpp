#include "record/value.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>

#include <algorithm>
#include <array>
#include <vector>

#include "record/scalar.h"

namespace headrace {

std::string_view type_name(Type type) {
  static constexpr std::array kNames{"null",     "boolean", "integer", "double", "decimal",
                                     "datetime", "text",    "bytes",   "list",   "map"};
  return kNames.at(static_cast<std::size_t>(type));
}

Value Value::list(std::span<const Value> items, Memory& memory) {
  auto* kept = memory.arena.allocate<Value>(items.size());
  std::ranges::copy(items, kept);
  return {Type::List, kept, items.size()};
}

Value Value::map(std::span<const std::string_view> names, std::span<const Value> values,
                 Memory& memory) {
  if (const Shape* shape = memory.shapes.of(names)) return map(shape, values, memory);
  absl::flat_hash_map<std::string_view, std::size_t> slots;
  std::vector<std::string_view> distinct;
  std::vector<Value> last;
  for (std::size_t i = 0; i < names.size(); ++i) {
    const auto [entry, added] = slots.emplace(names[i], distinct.size());
    if (added) {
      distinct.push_back(names[i]);
      last.emplace_back();
    }
    last[entry->second] = values[i];
  }
  return map(distinct, last, memory);
}

Value Value::map(std::initializer_list<std::pair<std::string_view, Value>> fields, Memory& memory) {
  absl::InlinedVector<std::string_view, 12> names;
  absl::InlinedVector<Value, 12> values;
  for (const auto& [name, value] : fields) {
    names.push_back(name);
    values.push_back(value);
  }
  return map(names, values, memory);
}

Value Value::reallocated(this Value self, Memory& memory, std::uint32_t spare) {
  Value* fresh = self.is_map() ? map(self.shape(), memory, spare).slots()
                               : memory.arena.allocate<Value>(std::size_t{self.size()} + spare);
  // The other holder, if there is one, still reaches the children.
  for (Value* to = fresh; Value child : self.items())
    *to++ = self.is_shared() ? child.share() : child;
  Value result(self.type(), fresh, self.size());
  if (self.is_map()) result.set_intact_fields(self.intact_fields());
  return result;
}

void Value::remove_field(std::uint32_t slot, Memory& memory) {
  Value* const removed = own_from(slot, memory);
  std::shift_left(removed, slots() + size(), 1);
  header()->shape = memory.shapes.without(shape(), slot);
  tag_ -= kOneItem;
}

void Value::append_item(Value value, Memory& memory) {
  *this = reallocated(memory, 1);
  push(value);
}

double Value::parse_digits(this Value self) { return parse_double(self.as_text()).value_or(0); }

Value Value::copy_into(this Value self, Memory& memory) {
  if (self.is_container()) {
    const Value copy =
        self.is_map()
            ? map(memory.shapes.of(self.shape()->names(), self.shape()->from_header()), memory)
            : list(self.items(), memory);
    for (Value* to = copy.slots(); const Value& item : self.items()) *to++ = item.copy_into(memory);
    return copy;
  }
  if (self.is_text() || self.type() == Type::Bytes || self.has_digits()) {
    return {self.type(), memory.arena.copy(self.as_text()),
            static_cast<std::uint32_t>(self.tag_ & (kSpelled | kMasked))};
  }
  return self;
}

int Value::depth(this Value self) {
  if (!self.is_container()) return 0;
  int deepest = 0;
  for (const Value& item : self.items()) deepest = std::max(deepest, item.depth());
  return deepest + 1;
}

bool operator==(const Value& a, const Value& b) {
  if (a.type() != b.type()) return false;
  switch (a.type()) {
    case Type::Double:
      return a.as_double() == b.as_double();
    case Type::Decimal:
    case Type::Text:
    case Type::Bytes:
      return a.as_text() == b.as_text();
    case Type::Map:
      if (!std::ranges::equal(a.shape()->names(), b.shape()->names())) return false;
      [[fallthrough]];
    case Type::List:
      return std::ranges::equal(a.items(), b.items());
    default:
      return a.content_ == b.content_;
  }
}

}  // namespace headrace
