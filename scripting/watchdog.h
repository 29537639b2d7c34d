#pragma once

#include <pthread.h>

#include <atomic>
#include <chrono>
#include <cstdint>
#include <string>
#include <thread>

#include "runtime/stage/stop_signal.h"

namespace headrace::python {

// Interrupts a script that stays on one record for too long, or holds up a stop. If the script
// will not be interrupted it ends the process, which the checkpoints make safe.
class Watchdog {
 public:
  enum class Verdict : std::uint8_t { None, OverTime, Stopped };

  // After a stop request, scripts have `grace` to finish the batches under way.
  Watchdog(std::string stage, std::chrono::milliseconds limit, const StopSignal* stop,
           std::chrono::milliseconds grace);

  // Marks the time in which a script runs.
  class Watch {
   public:
    explicit Watch(Watchdog& watchdog);
    Watch(const Watch&) = delete;
    Watch& operator=(const Watch&) = delete;
    ~Watch();
  };

  // Starts the time limit again. Only the watched thread calls it.
  void note_progress() {
    progress_.store(progress_.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
  }
  Verdict verdict() const { return verdict_.load(std::memory_order_relaxed); }
  // Whether the script that is running now is to end.
  static bool has_struck();

 private:
  void interrupt() const;
  void patrol(const std::stop_token& leaving);

  std::string stage_;
  std::chrono::milliseconds limit_;
  const StopSignal* stop_;
  std::chrono::milliseconds grace_;
  pthread_t first_thread_ = ::pthread_self();
  std::atomic<pthread_t> running_thread_ = first_thread_;
  std::atomic<std::uint64_t> progress_ = 0;
  std::atomic<Verdict> verdict_ = Verdict::None;
  std::jthread thread_;
};

}  // namespace headrace::python
