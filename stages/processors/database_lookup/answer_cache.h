#pragma once

#include <chrono>
#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <unordered_map>

#include "database/row_format.h"

namespace headrace::database {

// What the database said to one set of parameters.
struct Answer {
  std::shared_ptr<const RowDecoder> decoder;
  std::string rows;
  std::size_t count = 0;
  std::string_view fault_code;  // If there is one, it takes the place of the rows.
  std::string fault;
};

// Keeps the answers that were used last. Safe on many threads.
class AnswerCache {
 public:
  static constexpr std::size_t kMostBytes = std::size_t{64} << 20;

  AnswerCache(std::size_t most_entries, std::chrono::milliseconds lifetime)
      : most_entries_(most_entries), lifetime_(lifetime) {}

  std::shared_ptr<const Answer> find(std::string_view key);
  void add(std::string key, std::shared_ptr<const Answer> answer);

 private:
  using Clock = std::chrono::steady_clock;
  struct Entry {
    std::size_t bytes() const { return key.size() + answer->rows.size() + answer->fault.size(); }

    std::string key;
    std::shared_ptr<const Answer> answer;
    Clock::time_point expiry;
  };

  void erase(std::list<Entry>::iterator entry);

  std::size_t most_entries_;
  std::chrono::milliseconds lifetime_;
  std::mutex mutex_;
  std::list<Entry> entries_;  // The one used last is first.
  std::unordered_map<std::string_view, std::list<Entry>::iterator> by_key_;
  std::size_t bytes_ = 0;
};

}  // namespace headrace::database
