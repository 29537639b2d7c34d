#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

namespace headrace {

// Takes items through a fixed row of steps on several threads. An item stays with the thread that
// read it, since moving its data to another core costs more than the steps do. While an item waits
// for its turn, its thread starts on another.
class Scheduler {
 public:
  enum class Mode : std::uint8_t {
    Parallel,
    Ordered,          // One item at a time, in the order read.
    OrderedOnCaller,  // The same, on the thread that called `run`.
  };
  struct Step {
    Mode mode;
    std::function<void(std::size_t slot)> run;
  };

  struct Reading {
    enum Kind : std::uint8_t { Item, LastItem, Nothing } kind;
    std::size_t bytes = 0;
  };
  // Fills a slot; one call at a time. It may block only if `drained`: no item is under way. After
  // `Nothing` it is called again once an item is done.
  using Read = std::function<Reading(std::size_t slot, bool drained)>;

  struct Limits {
    std::size_t threads;
    std::size_t slots_per_thread;
    std::size_t bytes;  // Reading pauses while the items under way hold more.
  };

  // Returns when the last item is through. After an exception no further step starts, and it is
  // thrown again here.
  static void run(const Limits& limits, const Read& read, const std::vector<Step>& steps);
};

}  // namespace headrace
