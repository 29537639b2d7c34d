#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

#include "record/value.h"

namespace headrace {

// Remembers the groups of short keys, such as codes and counts. Each fits in a word, so finding its
// group takes no copy, no hash of bytes and no call.
class RecentGroups {
 public:
  // `find` gives the group of any keys.
  template <typename Find>
  std::size_t group_of(std::int64_t window, std::span<const Value* const> keys, Find find) {
    if (keys.size() > kMostKeys) return find();
    auto hash = static_cast<std::uint64_t>(window);
    for (const Value* key : keys) {
      const std::uint64_t word = word_of(*key);
      if (word == kTooLong) return find();
      hash = (std::rotl(hash, 5) ^ word) * kGoldenRatio;
    }
    Entry& entry = entries_[hash >> (64 - kSlotBits)];
    bool is_known = entry.era == era_ && entry.window == window;
    for (std::size_t at = 0; at < keys.size(); ++at)
      is_known &= std::exchange(entry.words[at], word_of(*keys[at])) == word_of(*keys[at]);
    if (!is_known) {
      entry.era = era_;
      entry.window = window;
      entry.group = find();
    }
    return entry.group;
  }

  void forget() { ++era_; }

 private:
  static constexpr std::size_t kMostKeys = 4;
  static constexpr int kSlotBits = 10;
  static constexpr int kContentBits = 56;
  static constexpr std::uint64_t kTooLong = ~std::uint64_t{0};
  static constexpr std::uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;

  // The last byte is a text's length, or 8 for an integer.
  static std::uint64_t word_of(Value key) {
    static_assert(std::endian::native == std::endian::little);
    std::uint64_t word = 0;
    if (const std::uint64_t size = key.as_text().size();
        key.is_json_plain() && size < sizeof word) {
      std::memcpy(&word, key.as_text().data(), sizeof word);  // Such text is padded.
      return (word & ((std::uint64_t{1} << 8 * size) - 1)) | size << kContentBits;
    }
    word = static_cast<std::uint64_t>(key.as_integer());
    const bool fits = key.type() == Type::Integer && word >> kContentBits == 0;
    return fits ? word | std::uint64_t{sizeof word} << kContentBits : kTooLong;
  }

  struct Entry {
    std::uint64_t era = 0;
    std::int64_t window = 0;
    std::size_t group = 0;
    std::array<std::uint64_t, kMostKeys> words{};
  };

  std::vector<Entry> entries_ = std::vector<Entry>(std::size_t{1} << kSlotBits);
  std::uint64_t era_ = 1;
};

}  // namespace headrace
