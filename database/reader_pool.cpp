#include "database/reader_pool.h"

#include <absl/cleanup/cleanup.h>

#include "runtime/stage/outage.h"

namespace headrace::database {

void ReaderPool::read(Clock::time_point deadline, absl::FunctionRef<void(Connection&)> work) {
  Slot& slot = take(deadline);
  const absl::Cleanup giving_back = [&] { give_back(slot); };
  slot.deadline = deadline;
  const bool was_kept = slot.connection != nullptr;
  try {
    read_in(slot, work);
  } catch (const Outage&) {
    if (!was_kept) throw;
    read_in(slot, work);
  }
}

ReaderPool::Slot& ReaderPool::take(Clock::time_point deadline) {
  std::unique_lock lock(mutex_);
  if (idle_.empty() && slots_.size() < kMostConnections)
    return *slots_.emplace_back(std::make_unique<Slot>());
  if (!freed_.wait_until(lock, deadline, [this] { return !idle_.empty(); })) throw TimeIsUp();
  Slot& slot = *idle_.back();
  idle_.pop_back();
  return slot;
}

void ReaderPool::give_back(Slot& slot) {
  const std::lock_guard lock(mutex_);
  idle_.push_back(&slot);
  freed_.notify_one();
}

// A failure closes the connection, which may be in the middle of a result or a transaction.
void ReaderPool::read_in(Slot& slot, absl::FunctionRef<void(Connection&)> work) const {
  const auto keep_waiting = [&slot] {
    if (Clock::now() > slot.deadline.load()) throw TimeIsUp();
  };
  std::unique_ptr<Connection> connection = std::move(slot.connection);
  if (!connection)
    connection = connect(address_, {.keep_waiting = keep_waiting, .is_confined = true});
  connection->only_reading([&] { work(*connection); });
  slot.connection = std::move(connection);
}

}  // namespace headrace::database
