#include "runtime/execution/scheduler.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>

namespace headrace {
namespace {

using Mode = Scheduler::Mode;

class Board {
 public:
  Board(const Scheduler::Limits& limits, const Scheduler::Read& read,
        const std::vector<Scheduler::Step>& steps)
      : limits_(limits),
        read_(read),
        steps_(steps),
        slots_(limits.threads * limits.slots_per_thread),
        turns_(steps.size()) {
    for (std::size_t index = 0; index < slots_.size(); ++index)
      slots_[index].owner = index % limits.threads;
  }

  void work(std::size_t thread) {
    std::unique_lock lock(mutex_);
    try {
      while (!failure_ && !(ended_ && under_way_ == 0)) {
        if (Slot* slot = next_ready(thread)) {
          advance(*slot, lock);
        } else if (Slot* empty = slot_to_fill(thread)) {
          fill(*empty, thread, lock);
        } else {
          wait_for_change(lock);
        }
      }
    } catch (...) {
      if (!lock) lock.lock();
      if (!failure_) failure_ = std::current_exception();
    }
    announce_change();
  }

  std::exception_ptr failure() const { return failure_; }

 private:
  struct Slot {
    enum State : std::uint8_t { Free, Waiting, Taken } state = Free;
    std::uint64_t number = 0;
    std::size_t step = 0;
    std::size_t bytes = 0;
    std::size_t owner = 0;
  };

  bool is_ready(const Slot& slot, std::size_t thread) const {
    if (slot.state != Slot::Waiting) return false;
    const Mode mode = steps_[slot.step].mode;
    if (thread != (mode == Mode::OrderedOnCaller ? 0 : slot.owner)) return false;
    return mode == Mode::Parallel || turns_[slot.step] == slot.number;
  }

  // Ordered steps come first, since others wait for them, and then the oldest item.
  Slot* next_ready(std::size_t thread) {
    const auto rank = [&](const Slot& slot) {
      return std::pair(steps_[slot.step].mode == Mode::Parallel, slot.number);
    };
    Slot* best = nullptr;
    for (Slot& slot : slots_) {
      if (is_ready(slot, thread) && (best == nullptr || rank(slot) < rank(*best))) best = &slot;
    }
    return best;
  }

  Slot* slot_to_fill(std::size_t thread) {
    if (reading_ || ended_ || starved_ || bytes_ > limits_.bytes) return nullptr;
    for (Slot& slot : slots_) {
      if (slot.state == Slot::Free && slot.owner == thread) return &slot;
    }
    return nullptr;
  }

  void fill(Slot& slot, std::size_t thread, std::unique_lock<std::mutex>& lock) {
    reading_ = true;
    slot.state = Slot::Taken;
    const bool drained = under_way_ == 0;
    lock.unlock();
    const Scheduler::Reading reading = read_(&slot - slots_.data(), drained);
    lock.lock();
    reading_ = false;
    if (reading.kind == Scheduler::Reading::Nothing) {
      slot.state = Slot::Free;
      starved_ = under_way_ > 0;
      return;
    }
    ended_ = reading.kind == Scheduler::Reading::LastItem;
    slot = {Slot::Waiting, next_number_++, 0, reading.bytes, thread};
    bytes_ += reading.bytes;
    ++under_way_;
    announce_change();
  }

  void advance(Slot& slot, std::unique_lock<std::mutex>& lock) {
    slot.state = Slot::Taken;
    lock.unlock();
    steps_[slot.step].run(&slot - slots_.data());
    lock.lock();
    ++turns_[slot.step];
    slot.state = ++slot.step < steps_.size() ? Slot::Waiting : Slot::Free;
    if (slot.state == Slot::Free) {
      bytes_ -= slot.bytes;
      --under_way_;
      starved_ = false;
    }
    announce_change();
  }

  void announce_change() {
    changes_.fetch_add(1, std::memory_order_relaxed);
    changed_.notify_all();
  }

  // A turn mostly comes within microseconds, and waking a sleeping thread takes longer than that.
  void wait_for_change(std::unique_lock<std::mutex>& lock) {
    using Clock = std::chrono::steady_clock;
    const std::uint64_t seen = changes_.load(std::memory_order_relaxed);
    const auto has_changed = [&] { return changes_.load(std::memory_order_relaxed) != seen; };
    if (bytes_ > 0) {
      lock.unlock();
      const Clock::time_point until = Clock::now() + std::chrono::microseconds(200);
      while (!has_changed() && Clock::now() < until) std::this_thread::yield();
      lock.lock();
    }
    changed_.wait(lock, has_changed);
  }

  const Scheduler::Limits& limits_;
  const Scheduler::Read& read_;
  const std::vector<Scheduler::Step>& steps_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::atomic<std::uint64_t> changes_ = 0;
  std::vector<Slot> slots_;
  std::vector<std::uint64_t> turns_;  // For each step, how many items have passed it.
  std::uint64_t next_number_ = 0;
  std::size_t under_way_ = 0;
  std::size_t bytes_ = 0;
  bool reading_ = false;
  bool starved_ = false;
  bool ended_ = false;
  std::exception_ptr failure_;
};

}  // namespace

void Scheduler::run(const Limits& limits, const Read& read, const std::vector<Step>& steps) {
  Board board(limits, read, steps);
  {
    std::vector<std::jthread> others;
    for (std::size_t thread = 1; thread < limits.threads; ++thread) {
      others.emplace_back([&board, thread] { board.work(thread); });
    }
    board.work(0);
  }
  if (board.failure()) std::rethrow_exception(board.failure());
}

}  // namespace headrace
