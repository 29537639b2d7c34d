#pragma once

#include <absl/container/flat_hash_map.h>

#include <string>
#include <string_view>
#include <vector>

#include "runtime/holding/packed.h"

// A block is a row of entries that can be read without any other.
namespace headrace {

struct Entry {
  std::string_view key;
  std::string_view layout;  // What many entries have in common. A block has each only once.
  std::string_view payload;
};

class BlockWriter {
 public:
  // `block` is empty.
  explicit BlockWriter(Buffer& block) : block_(block) {}

  void add(const Entry& entry);

 private:
  Buffer& block_;
  absl::flat_hash_map<std::string, std::uint64_t> numbers_;  // Of the layouts, from 1.
  std::string last_layout_;
  std::uint64_t last_number_ = 0;
};

class BlockReader {
 public:
  explicit BlockReader(std::string_view block = {}) : rest_(block) {}

  // False at the end. The entry points into the block.
  bool next(Entry& entry);
  // That of the last entry, counting from 0 in the order in which they first appear.
  std::size_t layout_number() const { return layout_number_; }

 private:
  Unpacker rest_;
  std::vector<std::string_view> layouts_;
  std::size_t layout_number_ = 0;
};

}  // namespace headrace
