#pragma once

#include <algorithm>
#include <future>
#include <vector>

namespace headrace {

// Calls `sync` for each item. Many are spread over threads, since the disk serves all the syncs
// that are waiting with one flush.
template <typename Item, typename Sync>
void sync_side_by_side(const std::vector<Item>& items, const Sync& sync) {
  constexpr std::size_t kItemsPerThread = 64;
  constexpr std::size_t kMostThreads = 16;
  const std::size_t threads = std::clamp(items.size() / kItemsPerThread, 1UZ, kMostThreads);
  const auto take_share = [&](std::size_t first) {
    for (std::size_t at = first; at < items.size(); at += threads) sync(items[at]);
  };
  std::vector<std::future<void>> others;
  for (std::size_t thread = 1; thread < threads; ++thread)
    others.push_back(std::async(std::launch::async, take_share, thread));
  take_share(0);
  for (std::future<void>& other : others) other.get();
}

}  // namespace headrace
