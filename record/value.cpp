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

void Value::reallocate(Memory& memory, std::uint32_t spare) {
  Value* fresh = is_map() ? map(shape(), memory, spare).items_
                          : memory.arena.allocate<Value>(std::size_t{size_} + spare);
  // The other holder, if there is one, still reaches the children.
  const bool has_other = is_shared();
  for (Value* to = fresh; const Value& child : items()) {
    *to = child;
    if (child.is_container() && has_other) [[unlikely]] {
      to->share();
    }
    ++to;
  }
  const std::uint32_t intact = is_map() ? intact_fields() : 0;
  items_ = fresh;
  if (is_map()) set_intact_fields(intact);
  tag_ &= ~kShared;
}

void Value::remove_field(std::uint32_t slot, Memory& memory) {
  Value* const removed = own_from(slot, memory);
  std::shift_left(removed, items_ + size_, 1);
  header()->shape = memory.shapes.without(shape(), slot);
  --size_;
}

void Value::append_item(Value value, Memory& memory) {
  reallocate(memory, 1);
  items_[size_++] = value;
}

double Value::parse_digits() const { return parse_double(as_text()).value_or(0); }

Value Value::copy_into(Memory& memory) const {
  if (is_container()) {
    const Value copy = is_map()
                           ? map(memory.shapes.of(shape()->names(), shape()->from_header()), memory)
                           : list(items(), memory);
    for (std::uint32_t i = 0; i < size_; ++i) copy.items_[i] = items_[i].copy_into(memory);
    return copy;
  }
  if (is_text() || type() == Type::Bytes || has_digits()) {
    return {type(), memory.arena.copy(as_text()), tag_ & (kSpelled | kMasked)};
  }
  return *this;
}

int Value::depth() const {
  if (!is_container()) return 0;
  int deepest = 0;
  for (const Value& item : items()) deepest = std::max(deepest, item.depth());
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
      return a.integer_ == b.integer_;
  }
}

}  // namespace headrace
