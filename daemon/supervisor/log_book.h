#pragma once

#include <deque>
#include <mutex>
#include <string>

#include "runtime/json.h"
#include "runtime/log.h"

namespace headrace::daemon {

// A pipeline's latest log lines. Each also goes to the daemon's own log. Safe on many threads.
class LogBook {
 public:
  static constexpr std::size_t kLines = 1000;

  explicit LogBook(std::string pipeline) : pipeline_(std::move(pipeline)) {}

  void add(Level level, std::string_view about, std::string_view message);
  // The lines whose `number` is higher.
  Json after(std::uint64_t number);

 private:
  std::string pipeline_;
  std::mutex mutex_;
  std::deque<Json> lines_;
  std::uint64_t added_ = 0;
};

}  // namespace headrace::daemon
