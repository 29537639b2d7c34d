#include "runtime/execution/scheduler.h"

#include <algorithm>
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
      : limits_(limits), read_(read), steps_(steps), slots_(limits.slots), turns_(steps.size()) {}

  void work(std::size_t thread) {
    std::unique_lock lock(mutex_);
    try {
      while (!failure_ && !(ended_ && under_way_ == 0)) {
        if (Slot* slot = next_ready(thread)) {
          advance(*slot, thread, lock);
        } else if (Slot* empty = slot_to_fill(thread)) {
          fill(*empty, thread, lock);
        } else {
          changed_.wait(lock);
        }
      }
    } catch (...) {
      if (!lock) lock.lock();
      if (!failure_) failure_ = std::current_exception();
    }
    changed_.notify_all();
  }

  std::exception_ptr failure() const { return failure_; }

 private:
  struct Slot {
    enum State : std::uint8_t { Free, Waiting, Taken } state = Free;
    std::uint64_t number = 0;
    std::size_t step = 0;
    std::size_t bytes = 0;
    std::size_t thread = 0;  // That last touched it.
  };

  bool is_ready(const Slot& slot, std::size_t thread) const {
    if (slot.state != Slot::Waiting) return false;
    const Mode mode = steps_[slot.step].mode;
    return mode == Mode::Parallel ||
           (turns_[slot.step] == slot.number && (mode == Mode::Ordered || thread == 0));
  }

  // What only this thread can do comes first, then the oldest item.
  Slot* next_ready(std::size_t thread) {
    const auto rank = [&](const Slot& slot) {
      return std::pair(steps_[slot.step].mode != Mode::OrderedOnCaller, slot.number);
    };
    Slot* best = nullptr;
    for (Slot& slot : slots_) {
      if (is_ready(slot, thread) && (best == nullptr || rank(slot) < rank(*best))) best = &slot;
    }
    return best;
  }

  Slot* slot_to_fill(std::size_t thread) {
    if (reading_ || ended_ || starved_ || bytes_ > limits_.bytes) return nullptr;
    Slot* best = nullptr;
    for (Slot& slot : slots_) {
      if (slot.state != Slot::Free) continue;
      if (slot.thread == thread) return &slot;
      if (best == nullptr) best = &slot;
    }
    return best;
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
    if (is_ready(slot, thread)) advance(slot, thread, lock);
  }

  void advance(Slot& slot, std::size_t thread, std::unique_lock<std::mutex>& lock) {
    slot.state = Slot::Taken;
    slot.thread = thread;
    lock.unlock();
    // Only now, so that no other thread takes the item that this one would go on with.
    changed_.notify_all();
    steps_[slot.step].run(&slot - slots_.data());
    lock.lock();
    ++turns_[slot.step];
    if (++slot.step < steps_.size()) {
      slot.state = Slot::Waiting;
      if (!is_ready(slot, thread)) changed_.notify_all();
      return;
    }
    slot.state = Slot::Free;
    bytes_ -= slot.bytes;
    --under_way_;
    starved_ = false;
  }

  const Scheduler::Limits& limits_;
  const Scheduler::Read& read_;
  const std::vector<Scheduler::Step>& steps_;

  std::mutex mutex_;
  std::condition_variable changed_;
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
