#pragma once

#include <absl/container/node_hash_map.h>

#include <string>
#include <vector>

#include "runtime/holding/sorted_run.h"

namespace headrace {

// Takes entries in any order. It is a run once it is sorted.
class MemoryRun final : public SortedRun {
 public:
  // It is expected to grow to about `most_bytes`, which is well under 4 GB.
  explicit MemoryRun(std::size_t most_bytes) : most_bytes_(most_bytes) {}

  void add(const Entry& entry);
  // Equal keys stay in the order in which they were added.
  void sort();
  void pop() override;
  // Keeps the memory, since touching new memory costs more than filling it.
  void clear();

  bool is_empty() const { return slots_.empty(); }
  std::size_t bytes() const { return data_.size() + slots_.size() * sizeof(Slot) + layout_bytes_; }

 private:
  struct Slot {
    // The key's first bytes after those that all keys share. They decide most comparisons.
    std::uint64_t high = 0;
    std::uint64_t low = 0;
    std::uint32_t offset = 0;
    std::uint32_t key_size = 0;
  };

  std::string_view key_of(const Slot& slot) const {
    return {data_.view().data() + slot.offset, slot.key_size};
  }

  std::size_t most_bytes_;
  Buffer data_;  // For each entry: its key, its layout's number, and its payload.
  std::vector<Slot> slots_;
  std::size_t shared_bytes_ = 0;
  std::size_t next_ = 0;

  absl::node_hash_map<std::string, std::size_t> layout_numbers_;
  std::vector<std::string_view> layouts_;
  std::size_t last_layout_ = 0;
  std::size_t layout_bytes_ = 0;
};

}  // namespace headrace
