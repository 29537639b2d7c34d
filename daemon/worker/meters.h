#pragma once

#include <chrono>
#include <deque>
#include <vector>

#include "runtime/execution/summary.h"

namespace headrace::daemon {

// Rates over the last few seconds, and latencies over the last few hundred batches.
class Meters {
 public:
  explicit Meters(const Pipeline& pipeline);

  void add(const Job& job, const Summary& summary);
  // The run's summary, with `rate` and `latency` for each stage, and `links`.
  Json to_json() const;

 private:
  using Clock = std::chrono::steady_clock;

  class Latencies {
   public:
    void add(std::chrono::nanoseconds time);
    Json percentiles() const;  // In seconds.

   private:
    std::vector<float> seconds_;
    std::size_t added_ = 0;
  };
  struct Mark {
    Clock::time_point time;
    std::vector<StageCounts> stages;
    std::vector<std::uint64_t> ports;
  };

  Summary summary_;
  Clock::time_point start_ = Clock::now();
  std::deque<Mark> marks_;
  std::vector<Latencies> stage_times_;  // What a batch spends in the stage.
  std::vector<Latencies> link_times_;   // From reading a batch until it crosses the link.
};

}  // namespace headrace::daemon
