#pragma once

#include <chrono>
#include <mutex>

#include "runtime/execution/run.h"

namespace headrace::cli {

// One line on standard error that shows how far the run is. Log lines scroll above it.
class ProgressBar final : public Observer {
 public:
  ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() override;

  void after(Job& job, const Summary& summary, Flow& flow) override;

 private:
  using Clock = std::chrono::steady_clock;

  std::mutex mutex_;
  std::string line_;
  Clock::time_point drawn_ = Clock::now();
  std::uint64_t read_when_drawn_ = 0;
};

// On standard error.
void print_summary(const Summary& summary);

}  // namespace headrace::cli
