#pragma once

#include <cstdint>
#include <memory>

#include "expr/node.h"

// The nodes that reach into the record, a list or a map.
namespace headrace::expr {

std::unique_ptr<Node> make_field(FieldPath path);
// `base[key]` and `base.key`.
std::unique_ptr<Node> make_element(Operand base, Operand key);
// `.value` on what a function picked from a list. Only a map has such a key; the rest stay whole.
std::unique_ptr<Node> make_unwrap(Operand item);
// An element within the `record` short form, where a step that leads nowhere gives null, as in a
// path.
std::unique_ptr<Node> make_path_step(Operand base, Operand key);

inline Value value_or_null(const Value* value) { return value != nullptr ? *value : Value(); }
// Null when out of range.
inline Value item_at(std::span<const Value> items, std::int64_t index) {
  return static_cast<std::uint64_t>(index) < items.size() ? items[index] : Value();
}

}  // namespace headrace::expr
