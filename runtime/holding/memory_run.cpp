#include "runtime/holding/memory_run.h"

#include <endian.h>

#include <algorithm>
#include <array>

namespace headrace {

void MemoryRun::add(const Entry& entry) {
  constexpr std::size_t kSmall = 1 << 20;
  constexpr std::size_t kLayoutOverhead = 96;
  if (layouts_.empty() || layouts_[last_layout_] != entry.layout) {
    const auto [known, added] =
        layout_numbers_.try_emplace(std::string(entry.layout), layouts_.size());
    if (added) {
      layouts_.emplace_back(known->first);
      layout_bytes_ += entry.layout.size() + kLayoutOverhead;
    }
    last_layout_ = known->second;
  }
  // In one step, since doubling would copy it all again and again, and overshoot the budget.
  if (data_.size() > kSmall && data_.size() < most_bytes_)
    data_.reserve(most_bytes_ + kSmall - data_.size());

  const std::string_view shared =
      slots_.empty() ? entry.key : data_.view().substr(0, shared_bytes_);
  shared_bytes_ = std::ranges::mismatch(shared, entry.key).in1 - shared.begin();
  slots_.push_back({.offset = static_cast<std::uint32_t>(data_.size()),
                    .key_size = static_cast<std::uint32_t>(entry.key.size())});
  data_.append(entry.key);
  pack_number(last_layout_, data_);
  pack_text(entry.payload, data_);
}

void MemoryRun::sort() {
  std::array<std::uint64_t, 2> words{};
  for (Slot& slot : slots_) {
    words = {};
    key_of(slot).copy(reinterpret_cast<char*>(words.data()), sizeof words, shared_bytes_);
    slot.high = be64toh(words[0]);
    slot.low = be64toh(words[1]);
  }
  const std::size_t known = shared_bytes_ + sizeof words;
  std::ranges::sort(slots_, [&](const Slot& a, const Slot& b) {
    if (a.high != b.high) return a.high < b.high;
    if (a.low != b.low) return a.low < b.low;
    const auto order = std::min(a.key_size, b.key_size) <= known ? a.key_size <=> b.key_size
                                                                 : key_of(a) <=> key_of(b);
    return order != 0 ? order < 0 : a.offset < b.offset;
  });
  pop();
}

void MemoryRun::pop() {
  constexpr std::size_t kAhead = 8;
  constexpr std::size_t kCacheLine = 64;
  is_done_ = next_ == slots_.size();
  if (is_done_) return;
  if (next_ + kAhead < slots_.size()) {
    const char* ahead = key_of(slots_[next_ + kAhead]).data();
    for (std::size_t line = 0; line < 4; ++line) __builtin_prefetch(ahead + line * kCacheLine);
  }
  const Slot& slot = slots_[next_++];
  Unpacker rest(data_.view().substr(slot.offset + slot.key_size));
  front_.key = key_of(slot);
  front_.layout = layouts_[rest.number()];
  front_.payload = rest.text();
}

void MemoryRun::clear() {
  data_.truncate(0);
  slots_.clear();
  layouts_.clear();
  layout_numbers_.clear();
  next_ = layout_bytes_ = 0;
}

}  // namespace headrace
