#include "stages/processors/database_lookup/answer_cache.h"

#include <iterator>
#include <utility>

namespace headrace::database {

std::shared_ptr<const Answer> AnswerCache::find(std::string_view key) {
  const Clock::time_point now = Clock::now();
  const std::lock_guard lock(mutex_);
  const auto found = by_key_.find(key);
  if (found == by_key_.end() || found->second->expiry <= now) return nullptr;
  entries_.splice(entries_.begin(), entries_, found->second);
  return found->second->answer;
}

void AnswerCache::add(std::string key, std::shared_ptr<const Answer> answer) {
  const std::lock_guard lock(mutex_);
  if (const auto found = by_key_.find(key); found != by_key_.end()) erase(found->second);
  entries_.push_front({std::move(key), std::move(answer), Clock::now() + lifetime_});
  by_key_.emplace(entries_.front().key, entries_.begin());
  bytes_ += entries_.front().bytes();
  while (entries_.size() > most_entries_ || bytes_ > kMostBytes) erase(std::prev(entries_.end()));
}

void AnswerCache::erase(std::list<Entry>::iterator entry) {
  bytes_ -= entry->bytes();
  by_key_.erase(entry->key);
  entries_.erase(entry);
}

}  // namespace headrace::database
