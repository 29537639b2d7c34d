#include "formats/writer.h"

#include <algorithm>

namespace headrace {

Placement place(const Shape& shape, const Columns& columns) {
  if (std::ranges::equal(shape.names(), columns)) return {.in_order = true};
  Placement placement{.slots = std::vector<int>(columns.size(), Shape::kAbsent)};
  std::vector<bool> placed(shape.size());
  // A column spelled exactly like a field has the first claim on it.
  for (const bool exact : {true, false}) {
    for (std::size_t column = 0; column < columns.size(); ++column) {
      if (placement.slots[column] != Shape::kAbsent) continue;
      const int slot = shape.find(columns[column]);
      if (slot == Shape::kAbsent || placed[slot]) continue;
      if (exact && shape.name(slot) != columns[column]) continue;
      placement.slots[column] = slot;
      placed[slot] = true;
    }
  }
  for (std::uint32_t slot = 0; slot < shape.size(); ++slot) {
    if (!placed[slot]) placement.unplaced.push_back(shape.name(slot));
  }
  return placement;
}

}  // namespace headrace
