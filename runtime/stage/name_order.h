#pragma once

#include <absl/container/inlined_vector.h>

#include <algorithm>
#include <numeric>

#include "record/value.h"

namespace headrace {

// The slots of a list in order, and those of a map by name, since the order of fields means
// nothing.
inline absl::InlinedVector<std::uint32_t, 32> slots_by_name(const Value& container) {
  absl::InlinedVector<std::uint32_t, 32> slots(container.items().size());
  std::ranges::iota(slots, 0);
  if (container.is_map())
    std::ranges::sort(slots, {}, [&](std::uint32_t slot) { return container.shape()->name(slot); });
  return slots;
}

}  // namespace headrace
