#include "stages/processors/deduplicate/seen_keys.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "record/scalar.h"

namespace headrace {
namespace {

// A page is its entries' bytes, under the number of the page. The key names the format.
constexpr std::uint64_t kPageEntries = 1024;
constexpr const char* kRangeKey = "1/range";
static_assert(sizeof(SeenKeys::Entry) == 24 && std::endian::native == std::endian::little);

std::string page_key(std::uint64_t page) { return "1/" + std::to_string(page); }

}  // namespace

void SeenKeys::load(const SavedState& saved) {
  const std::optional<std::string> range = saved.get(kRangeKey);
  if (!range) return;
  const std::size_t space = range->find(' ');
  first_ = saved_first_ = parse_integer(range->substr(0, space)).value_or(0);
  saved_end_ = parse_integer(range->substr(space + 1)).value_or(0);
  sources_.reserve(saved_end_ - first_);
  std::string page;
  for (std::uint64_t number = first_; number < saved_end_; ++number) {
    const std::size_t offset = number % kPageEntries * sizeof(Entry);
    if (offset == 0 || number == first_)
      page = saved.get(page_key(number / kPageEntries)).value_or("");
    if (page.size() < offset + sizeof(Entry))
      throw DamagedState("a page of remembered keys is missing");
    Entry entry{};
    std::memcpy(&entry, &page[offset], sizeof entry);
    add(entry);
  }
}

void SeenKeys::save(StateWriter& state) {
  const std::uint64_t end = first_ + entries_.size();
  if (first_ == saved_first_ && end == saved_end_) return;
  for (std::uint64_t page = saved_first_ / kPageEntries;
       page < first_ / kPageEntries && page * kPageEntries < saved_end_; ++page)
    state.erase(page_key(page));
  for (std::uint64_t page = std::max(first_, saved_end_) / kPageEntries; page * kPageEntries < end;
       ++page) {
    const std::uint64_t start = page * kPageEntries;
    const std::uint64_t stop = std::min(start + kPageEntries, end);
    std::string bytes((stop - start) * sizeof(Entry), '\0');
    for (std::uint64_t number = std::max(start, first_); number < stop; ++number)
      std::memcpy(&bytes[(number - start) * sizeof(Entry)], &entries_[number - first_],
                  sizeof(Entry));
    state.put(page_key(page), std::move(bytes));
  }
  saved_first_ = first_;
  saved_end_ = end;
  state.put(kRangeKey, std::to_string(first_) + ' ' + std::to_string(end));
}

std::optional<std::uint32_t> SeenKeys::add(const Entry& entry) {
  const auto [known, is_new] = sources_.try_emplace(entry.hash, entry.source);
  if (!is_new) return known->second;
  entries_.push_back(entry);
  return std::nullopt;
}

void SeenKeys::trim(std::size_t count, std::uint32_t second) {
  constexpr std::size_t kAhead = 8;
  for (; entries_.size() > count || (!entries_.empty() && entries_.front().second < second);
       ++first_) {
    if (entries_.size() > kAhead) prefetch(entries_[kAhead].hash);
    sources_.erase(entries_.front().hash);
    entries_.pop_front();
  }
}

}  // namespace headrace
