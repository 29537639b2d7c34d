#pragma once

#include <absl/functional/function_ref.h>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <stdexcept>
#include <vector>

#include "database/connection.h"

namespace headrace::database {

// Confined connections to one database, opened when they are needed and then kept. Safe on many
// threads.
class ReaderPool {
 public:
  using Clock = std::chrono::steady_clock;
  static constexpr std::size_t kMostConnections = 8;

  struct TimeIsUp : std::runtime_error {
    TimeIsUp() : std::runtime_error("the time is up") {}
  };

  explicit ReaderPool(Address address) : address_(std::move(address)) {}

  // Calls `work` within `Connection::only_reading`, and once more if a kept connection turns out to
  // be lost. Any wait past `deadline`, for the database or for a turn, throws `TimeIsUp`.
  void read(Clock::time_point deadline, absl::FunctionRef<void(Connection&)> work);

 private:
  struct Slot {
    std::atomic<Clock::time_point> deadline;
    std::unique_ptr<Connection> connection;  // Null until it is needed, and after a failure.
  };

  Slot& take(Clock::time_point deadline);
  void give_back(Slot& slot);
  void read_in(Slot& slot, absl::FunctionRef<void(Connection&)> work) const;

  Address address_;
  std::mutex mutex_;
  std::condition_variable freed_;
  std::vector<std::unique_ptr<Slot>> slots_;
  std::vector<Slot*> idle_;
};

}  // namespace headrace::database
