#pragma once

#include "runtime/stage/field_selection.h"

namespace headrace {

// Gives each picked field of a map the name that `name` evaluates to.
inline void rename_by(const Expression& name, Evaluation& evaluation, const VisitedField& container,
                      std::span<const FieldSelection::Slot> slots, Reshape& result) {
  const Value& value = *container.value;
  for (std::uint32_t slot = 0; slot < slots.size(); ++slot) {
    std::optional<std::string_view> renamed;
    if (slots[slot].is_picked() && value.is_map()) {
      const VisitedField field{&value.items()[slot], &container, slot};
      evaluation.field = &field;
      renamed = name.evaluate_text(evaluation);
      if (renamed->empty() && !value.shape()->name(slot).empty())
        evaluation.fail("the new name of " + field.path() + " is empty");
    }
    result.take(value, static_cast<int>(slot), renamed);
  }
}

}  // namespace headrace
