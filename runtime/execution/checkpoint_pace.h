#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>

namespace headrace {

// When the clock calls for the next checkpoint. One that takes long, as with thousands of open
// files, puts the next one off, or the run would do little else.
class CheckpointPace {
 public:
  using Clock = std::chrono::steady_clock;

  // On the thread that reads.
  void marked(Clock::time_point now) {
    last_marked_ = now;
    ++under_way_;
  }
  Clock::time_point next(std::chrono::milliseconds interval) const {
    if (interval.count() == 0) return last_marked_;
    if (is_under_way()) return Clock::time_point::max();
    return std::max(last_marked_ + interval, rested_at_.load());
  }
  bool is_under_way() const { return under_way_ > 0; }

  // On the thread that delivers.
  void taken(Clock::time_point started) {
    const Clock::time_point now = Clock::now();
    rested_at_ = now + std::min<Clock::duration>(kRestPerWork * (now - started), kLongestRest);
    --under_way_;
  }

 private:
  static constexpr int kRestPerWork = 4;
  static constexpr std::chrono::seconds kLongestRest{15};

  Clock::time_point last_marked_;
  std::atomic<Clock::time_point> rested_at_;
  std::atomic<int> under_way_ = 0;
};

}  // namespace headrace
