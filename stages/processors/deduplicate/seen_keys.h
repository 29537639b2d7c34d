#pragma once

#include <absl/container/flat_hash_map.h>

#include <array>
#include <cstdint>
#include <deque>
#include <optional>

#include "runtime/state/stage_state.h"

namespace headrace {

// The hashes of the latest keys, in the order in which they were first seen.
class SeenKeys {
 public:
  using Hash = std::array<std::uint64_t, 2>;
  struct Entry {
    Hash hash;
    std::uint32_t second;  // Since 1970.
    std::uint32_t source;  // A hash of the record's place in the input.
  };

  void load(const SavedState& saved);
  // Only what has changed since the last time.
  void save(StateWriter& state);

  void prefetch(const Hash& hash) const { sources_.prefetch(hash); }
  // If it is not new, this adds nothing, and returns the `source` that it was first seen at.
  std::optional<std::uint32_t> add(const Entry& entry);
  // Forgets the oldest, until at most `count` are left and none is from before `second`.
  void trim(std::size_t count, std::uint32_t second);

 private:
  struct AlreadyHashed {
    std::size_t operator()(const Hash& hash) const { return hash[0]; }
  };

  std::deque<Entry> entries_;
  absl::flat_hash_map<Hash, std::uint32_t, AlreadyHashed> sources_;
  // Entries are numbered from the very first, and saved in pages.
  std::uint64_t first_ = 0;
  std::uint64_t saved_first_ = 0;
  std::uint64_t saved_end_ = 0;
};

}  // namespace headrace
