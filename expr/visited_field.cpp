#include "expr/expression.h"

namespace headrace {

std::string_view VisitedField::name(Arena& arena) const {
  if (parent == nullptr) return {};
  const Value& holder = *parent->value;
  return holder.is_map() ? holder.shape()->name(slot) : arena.copy(std::to_string(slot));
}

std::string VisitedField::path() const {
  if (parent == nullptr) return "/";
  const Value& holder = *parent->value;
  return (parent->parent != nullptr ? parent->path() : "") +
         (holder.is_map() ? path_step(holder.shape()->name(slot))
                          : '[' + std::to_string(slot) + ']');
}

}  // namespace headrace
