#pragma once

#include <algorithm>
#include <span>

#include "record/batch.h"

namespace headrace {

// By a later stage a batch has left the nearest caches, and the processor cannot foresee these
// loads.
inline void prefetch_after(const Record& record, std::span<const Record> records) {
  constexpr std::ptrdiff_t kAhead = 4;
  if (&records.back() - &record < 2 * kAhead) return;
  const Value& later = (&record)[2 * kAhead].root;
  if (later.is_map() && !later.items().empty()) {
    __builtin_prefetch(later.items().data() - 1);
    __builtin_prefetch(&later.items().back() - 1);
  }
  const Value& sooner = (&record)[kAhead].root;
  if (sooner.is_map() && !sooner.items().empty() && sooner.items()[0].is_text()) {
    for (const int offset : {0, 64, 128})
      __builtin_prefetch(sooner.items()[0].as_text().data() + offset);
  }
}

// For a stage that may look at any of a record's values, or copy them all.
inline void prefetch_whole_after(const Record& record, std::span<const Record> records) {
  constexpr std::ptrdiff_t kAhead = 2;
  constexpr std::size_t kMostValues = 32;
  constexpr std::size_t kValuesPerLine = 4;
  if (&records.back() - &record < kAhead || !(&record)[kAhead].root.is_map()) return;
  const std::span<const Value> values = (&record)[kAhead].root.items();
  for (std::size_t slot = 0; slot < std::min(values.size(), kMostValues); slot += kValuesPerLine)
    __builtin_prefetch(&values[slot]);
  prefetch_after(record, records);
}

}  // namespace headrace
